#include <sys/mman.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <numeric>

#include "textures/fixture.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;

static_assert(std::movable<texture_binding<int>> && !std::copyable<texture_binding<int>>);

template <class Elements>
concept BindsInPlace =
    requires(cl_context context) { texture_binding<float>::over_host_memory(context, std::declval<Elements>()); };
static_assert(BindsInPlace<const std::vector<float>&> && BindsInPlace<std::span<float>>);
static_assert(!BindsInPlace<std::vector<float>>);

// Finite bit patterns that differ from one channel to the next. The first two integers are the least and the greatest.
template <class Channel>
Channel sample(size_t i) {
  if constexpr (std::is_same_v<Channel, half>)
    return {static_cast<cl_half>(i * 2731 & 0xbfff)};
  else if (i < 2)
    return i == 0 ? std::numeric_limits<Channel>::lowest() : std::numeric_limits<Channel>::max();
  else
    return static_cast<Channel>(static_cast<int32_t>(i * 2654435761U));
}

// What a fetch gives, by the specification's formulas.
template <class Result, class Channel>
Result decoded(Channel channel) {
  if constexpr (std::is_same_v<Channel, half>) {
    const int exponent = channel.bits >> 10 & 31;
    const float significand = (channel.bits & 1023) + (exponent == 0 ? 0 : 1024);
    return std::ldexp(channel.bits >> 15 ? -significand : significand, std::max(exponent, 1) - 25);
  } else if constexpr (std::is_same_v<Result, Channel>) {
    return channel;
  } else {
    return std::max(-1.0f, channel / static_cast<float>(std::numeric_limits<Channel>::max()));
  }
}

class Binding : public TextureFixture {
 protected:
  // Fetches at each index through the texture, and expects plain loads to give the same.
  template <class Result, class T>
  std::vector<Result> fetched(const texture_binding<T>& binding, const std::string& stored, const std::string& asked,
                              const std::vector<int>& indices) const {
    using Pair = std::array<Result, 2>;
    const std::string returned = asked.starts_with("half") ? "float" + asked.substr(4) : asked;
    const std::vector<Pair> pairs =
        results<Pair>("#define STORED " + stored + "\n#define ASKED " + asked + "\n#define RETURNED " + returned + R"(
        RETURNED sampled(WEFT_BINDING(STORED, x), int i) { return WEFT_FETCH(ASKED, x, i); }
        #undef WEFT_USE_TEXTURE
        #define WEFT_USE_TEXTURE 0
        kernel void k(WEFT_BINDING(STORED, x), global int* indices, global RETURNED* out) {
          size_t id = get_global_id(0);
          out[2 * id] = sampled(WEFT_BOUND(x), indices[id]);
          out[2 * id + 1] = WEFT_FETCH(ASKED, x, indices[id]);
        })",
                      indices.size(), binding, upload(indices).get());
    std::vector<Result> values;
    values.reserve(pairs.size());
    for (const auto& [sampled, loaded] : pairs) {
      EXPECT_EQ(loaded, sampled) << stored << " at " << indices[values.size()];
      values.push_back(sampled);
    }
    return values;
  }

  // Binds elements 3 to 72 of a longer buffer, and fetches them and some that lie outside.
  template <class Channel, class Result, size_t kCount>
  void expectVectorFetches(const std::string& stored, const std::string& asked, read_mode read) const {
    constexpr int kFirst = 3;
    constexpr int kSize = 70;
    std::vector<Channel> channels(80 * kCount);
    for (size_t i = 0; i < channels.size(); ++i) channels[(i + kFirst * kCount) % channels.size()] = sample<Channel>(i);
    const texture_binding<Plain<Channel, kCount>> binding(upload(channels).get(), kFirst, kSize, read);

    std::vector<int> indices(kSize);
    std::iota(indices.begin(), indices.end(), 0);
    indices.insert(indices.end(), {-1, -kFirst - 1, kSize, kSize + 100, INT_MIN, INT_MAX});
    std::vector<std::array<Result, kCount>> expected(indices.size());
    for (size_t i = 0; i < kSize * kCount; ++i) expected[i / kCount][i % kCount] = decoded<Result>(sample<Channel>(i));

    const std::string length = kCount == 1 ? "" : std::to_string(kCount);
    EXPECT_EQ((fetched<std::array<Result, kCount>>(binding, stored + length, asked + length, indices)), expected)
        << stored << length;
  }

  template <class Channel, class Result = Channel>
  void expectFetches(const std::string& stored, const std::string& asked, read_mode read = read_mode::element) const {
    expectVectorFetches<Channel, Result, 1>(stored, asked, read);
    expectVectorFetches<Channel, Result, 2>(stored, asked, read);
    expectVectorFetches<Channel, Result, 4>(stored, asked, read);
  }
};

TEST_F(Binding, FetchesEveryElementTypeAndZerosOutside) {
  expectFetches<int8_t>("char", "char");
  expectFetches<uint8_t>("uchar", "uchar");
  expectFetches<int16_t>("short", "short");
  expectFetches<uint16_t>("ushort", "ushort");
  expectFetches<int32_t>("int", "int");
  expectFetches<uint32_t>("uint", "uint");
  expectFetches<float>("float", "float");
}

TEST_F(Binding, FetchesHalvesAsFloats) {
  expectFetches<half, float>("half", "half");
  expectVectorFetches<half, float, 2>("half", "float", read_mode::element);
}

TEST_F(Binding, FetchesNormalizedFloats) {
  expectFetches<int8_t, float>("char", "float", read_mode::normalized_float);
  expectFetches<uint8_t, float>("uchar", "float", read_mode::normalized_float);
  expectFetches<int16_t, float>("short", "float", read_mode::normalized_float);
  expectFetches<uint16_t, float>("ushort", "float", read_mode::normalized_float);
  EXPECT_THAT([&] { texture_binding<int>(upload(std::vector<int>(4)).get(), read_mode::normalized_float); },
              throws(CL_IMAGE_FORMAT_NOT_SUPPORTED, "16-bit"));
}

TEST_F(Binding, WidensIntegers) {
  const texture_binding<int16_t> binding(upload(std::vector<int16_t>{-5, 7}).get());
  EXPECT_THAT(fetched<int>(binding, "short", "int", {0, 1}), ElementsAre(-5, 7));
}

TEST_F(Binding, ReadsHostMemoryInPlaceAtAnyAddress) {
  std::vector<uint16_t> codes(20'003);
  for (const size_t first : {0, 1, 3}) {
    const auto binding = texture_binding<uint16_t>::over_host_memory(queue(), std::span(codes).subspan(first, 20'000),
                                                                     read_mode::normalized_float);
    std::ranges::fill(codes, 0);
    codes[first] = codes[first + 19'999] = 65535;
    EXPECT_EQ(binding.offset(), 0);
    EXPECT_THAT(fetched<float>(binding, "ushort", "float", {0, 1, 19'999, 20'000}), ElementsAre(1, 0, 1, 0));
  }
}

TEST_F(Binding, ReadsVectorsThatAreAlignedOnlyAsTheirChannels) {
  struct alignas(16) {
    float before;
    Plain<float, 4> texels[2];
  } const data{0, {{1, 2, 3, 4}, {5, 6, 7, 8}}};
  const auto binding = texture_binding<Plain<float, 4>>::over_host_memory(context(), data.texels);
  EXPECT_THAT((fetched<std::array<float, 4>>(binding, "float4", "float4", {1})), ElementsAre(ElementsAre(5, 6, 7, 8)));
}

TEST_F(Binding, IsAsLongAsABufferImageMayBe) {
  using Texel = Plain<int16_t, 2>;
  const auto limit = detail::info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
  // Pages that nothing touches take no memory.
  const size_t bytes = (limit + 1) * sizeof(Texel);
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  const std::shared_ptr<void> unmapper(pages, [=](void* start) { munmap(start, bytes); });
  const std::span texels(static_cast<Texel*>(pages), limit + 1);

  const auto binding =
      texture_binding<Texel>::over_host_memory(context(), texels.first(limit), read_mode::normalized_float);
  texels[limit - 1] = texels[limit] = {32767, -32768};
  const int end = static_cast<int>(limit);
  EXPECT_THAT((fetched<std::array<float, 2>>(binding, "short2", "float2", {end - 2, end - 1, end})),
              ElementsAre(ElementsAre(0, 0), ElementsAre(1, -1), ElementsAre(0, 0)));
  EXPECT_THAT([&] { texture_binding<Texel>::over_host_memory(context(), texels); },
              throws(CL_INVALID_IMAGE_SIZE, "the device allows " + std::to_string(limit)));
}

TEST_F(Binding, MayBeEmpty) {
  const Owned<cl_mem> memory = upload(std::vector<float>(32, 1));
  for (const auto& binding : {texture_binding<float>(memory.get(), 0, 0), texture_binding<float>(memory.get(), 32),
                              texture_binding<float>::over_host_memory(context(), {})}) {
    EXPECT_EQ(binding.size(), 0);
    EXPECT_THAT(fetched<float>(binding, "float", "float", {-1, 0, 1}), Each(0));
  }
  EXPECT_THAT([&] { texture_binding<float>(memory.get(), 33, 0); }, throws(CL_INVALID_VALUE, "32 elements"));
}

TEST_F(Binding, BindsFromAnyOffsetWithNoCopy) {
  std::vector<int16_t> values(400);
  const Owned<cl_mem> memory = upload(values);
  const cl_buffer_region tail{128, 672};
  const Owned<cl_mem> part(clCreateSubBuffer(memory.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &tail, nullptr));
  const texture_binding<int16_t> aligned(memory.get(), 128, 10);
  const texture_binding<int16_t> shifted(part.get(), 75);
  EXPECT_EQ(aligned.offset(), 0);
  EXPECT_EQ(shifted.offset(), 11);
  EXPECT_EQ(shifted.size(), 261);

  std::iota(values.begin(), values.end(), -200);
  check(clEnqueueWriteBuffer(queue(), memory.get(), CL_TRUE, 0, 800, values.data(), 0, nullptr, nullptr));
  for (const std::string choice : {"0", "1"}) {
    const std::string source = "#undef WEFT_USE_TEXTURE\n#define WEFT_USE_TEXTURE " + choice + R"(
      kernel void k(WEFT_BINDING(short, x), global short* out) { out[get_global_id(0)] = WEFT_FETCH(short, x, get_global_id(0)); })";
    EXPECT_EQ(results<int16_t>(source, 261, shifted), std::vector(values.begin() + 139, values.end()));
  }
}

TEST_F(Binding, LetsGoOfItsBuffer) {
  for (const size_t first : {0, 40}) {
    Owned<cl_mem> memory = upload(std::vector<float>(64));
    bool freed = false;
    check(clSetMemObjectDestructorCallback(
        memory.get(), [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &freed));
    {
      const texture_binding<float> binding(memory.get(), first);
      memory.reset();
      EXPECT_FALSE(freed);
    }
    EXPECT_TRUE(freed);
  }
}

}  // namespace
}  // namespace weft::test
