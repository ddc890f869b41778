#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <CL/weft_texture.hpp>
#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/session.hpp"

namespace {
bool hideExtensions = false;
}

// Stands in for the loader's function, so that a test can meet a device without Weft's extension.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* sizeReturned) {
  const auto* table = *reinterpret_cast<const cl_icd_dispatch**>(device);
  if (hideExtensions && name == CL_DEVICE_EXTENSIONS) name = CL_DEVICE_PROFILE;
  return table->clGetDeviceInfo(device, name, size, value, sizeReturned);
}

namespace weft::test {
namespace {

using testing::ElementsAre;
using FloatPlane = texture_view<float, 2>;

static_assert(std::movable<FloatPlane> && !std::copyable<FloatPlane> && std::equality_comparable<FloatPlane>);
static_assert(std::movable<texture_binding<int>> && !std::copyable<texture_binding<int>>);
static_assert(std::random_access_iterator<texture_iterator<std::array<char, 7>>>);
static_assert(texel<cl_short4> && texel<std::array<half, 2>> && !texel<double> && !texel<std::array<float, 3>>);
static_assert(format_of<cl_uchar4>().image_channel_order == CL_RGBA);
static_assert(format_of<cl_uchar4>().image_channel_data_type == CL_UNSIGNED_INT8);
static_assert(format_of<cl_short2>().image_channel_order == CL_RG);
static_assert(format_of<cl_short2>(read_mode::normalized_float).image_channel_data_type == CL_SNORM_INT16);
static_assert(format_of<half>().image_channel_data_type == CL_HALF_FLOAT);
static_assert(sizeof(texture_iterator<std::array<char, 48>>::texel_type) == 16);
static_assert(sizeof(texture_iterator<std::array<char, 24>>::texel_type) == 8);
static_assert(sizeof(texture_iterator<std::array<char, 6>>::texel_type) == 2);

auto throws(cl_int code, const std::string& reason) {
  return testing::Throws<texture_error>(
      testing::AllOf(testing::Property(&texture_error::code, code),
                     testing::Property(&texture_error::what, testing::HasSubstr(reason))));
}

cl_uint references(cl_mem memory) { return detail::info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT); }

class Texture : public testing::Test, protected Session {
 protected:
  // Runs the kernel `k`, whose last parameter receives `count` results.
  template <class Result, class... Args>
  std::vector<Result> results(const std::string& source, size_t count, const Args&... args) const {
    const auto built = kernel(build("#include <CL/weft_texture_kernel.h>\n" + source, "-I \"" WEFT_INCLUDE_DIR "\""));
    std::vector<Result> out(count);
    const Owned<cl_mem> memory = upload(out);
    set_args(built.get(), args..., memory.get());
    check(clEnqueueNDRangeKernel(queue(), built.get(), 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue(), memory.get(), CL_TRUE, 0, count * sizeof(Result), out.data(), 0, nullptr,
                              nullptr));
    return out;
  }

  template <class T>
  Owned<cl_mem> upload(const std::vector<T>& data) const {
    return buffer(data.data(), data.size() * sizeof(T));
  }

  std::vector<float> redAt(const FloatPlane& view, const std::vector<cl_float2>& at) const {
    return results<float>(R"(
      float look(WEFT_TEXTURE_2D(t), float2 at) { return WEFT_READ_F(t, at).x; }
      kernel void k(WEFT_TEXTURE_2D(t), global float2* at, global float* out) {
        out[get_global_id(0)] = look(WEFT_TEXTURE(t), at[get_global_id(0)]);
      })",
                          at.size(), view, upload(at).get());
  }

  // Reads elements 3 to 39 on both sides, from an iterator whose binding starts at element 1.
  template <size_t kBytes>
  void expectIteratorReads() {
    using Blob = std::array<uint8_t, kBytes>;
    std::vector<Blob> blobs(40);
    for (size_t i = 0; i < 40 * kBytes; ++i) blobs[i / kBytes][i % kBytes] = i * 7 + i / 256;
    const auto first = texture_iterator<Blob>(queue(), upload(blobs).get(), 1) + 2;
    const std::vector<Blob> expected(blobs.begin() + 3, blobs.end());
    EXPECT_EQ(std::vector<Blob>(first, first + 37), expected);
    EXPECT_EQ(results<Blob>("typedef struct { uchar bytes[" + std::to_string(kBytes) + R"(]; } Blob;
                WEFT_DEFINE_ITERATOR(Blob)
                kernel void k(WEFT_ITERATOR(it), global Blob* out) { out[get_global_id(0)] = WEFT_AT(Blob, it, get_global_id(0)); })",
                            37, first),
              expected);
  }

  std::vector<float> six_{1, 2, 3, 4, 5, 6};
};

TEST_F(Texture, DefaultsToPointReadsWithABorder) {
  const FloatPlane view(context(), {3, 2}, six_);
  EXPECT_THAT(redAt(view, {{{0.9f, 0}}, {{2.1f, 1.9f}}, {{3, 0}}, {{0, -0.1f}}}), ElementsAre(1, 6, 0, 0));
  EXPECT_EQ(view.context(), context());
  EXPECT_EQ(view.device(), device());
  EXPECT_THAT(view.extent(), ElementsAre(3, 2));
}

TEST_F(Texture, TakesAModePerAxisAndABorderColor) {
  const FloatPlane view(queue(), {3, 2}, six_,
                        {.address = {address_mode::wrap, address_mode::border},
                         .filter = filter_mode::linear,
                         .normalized_coordinates = true,
                         .border_color = {{10, 0, 0, 0}}});
  EXPECT_THAT(redAt(view, {{{1, 0.25f}}, {{-0.5f, 1}}, {{0.5f, -3}}}), ElementsAre(2, 7.5f, 10));
}

TEST_F(Texture, NeedsTheExtensionOnlyForWhatTheStandardLacks) {
  const addressing mixed{address_mode::clamp, address_mode::border};
  const std::array<double, 4> red{1, 0, 0, 1};
  const auto plane = [&](const sampling& state) { return [&, state] { FloatPlane(context(), {3, 2}, six_, state); }; };
  hideExtensions = true;
  EXPECT_THAT(plane({.address = mixed}), throws(CL_INVALID_OPERATION, "each axis needs cl_weft_sampler_state"));
  EXPECT_THAT(plane({.border_color = red}), throws(CL_INVALID_OPERATION, "border colour needs cl_weft_sampler_state"));
  EXPECT_NO_THROW(plane({.address = address_mode::clamp, .border_color = red})());
  EXPECT_NO_THROW((texture_view<float, 1>(context(), {6}, six_, {.address = mixed})));
  hideExtensions = false;
}

TEST_F(Texture, ReadsElementsRawOrNormalized) {
  const std::vector<cl_char2> pairs{{{-128, 127}}, {{0, -64}}};
  const texture_view<cl_char2, 1> raw(context(), {2}, pairs, {.border_color = {{-1000, 5, 0, 0}}});
  EXPECT_THAT(results<int>("kernel void k(WEFT_TEXTURE_1D(t), global int* out) {"
                           "  out[get_global_id(0)] = WEFT_READ_I(t, (int)get_global_id(0)).x; }",
                           3, raw),
              ElementsAre(-128, 0, -1000));
  const texture_view<cl_char2, 3> scaled(context(), {1, 1, 2}, pairs, {.read = read_mode::normalized_float});
  EXPECT_THAT(results<float>("kernel void k(WEFT_TEXTURE_3D(t), global float* out) {"
                             "  out[get_global_id(0)] = WEFT_READ_F(t, (int4)(0, 0, get_global_id(0), 0)).y; }",
                             2, scaled),
              ElementsAre(1, -64 / 127.0f));
}

TEST_F(Texture, CopiesOrSharesHostMemory) {
  FloatPlane copied(context(), {3, 2}, six_);
  const FloatPlane shared = FloatPlane::over_host_memory(context(), {3, 2}, six_);
  six_[0] = 9;
  EXPECT_THAT(redAt(copied, {{{0, 0}}}), ElementsAre(1));
  EXPECT_THAT(redAt(shared, {{{0, 0}}}), ElementsAre(9));
  copied.write(queue(), six_);
  EXPECT_THAT(redAt(copied, {{{0, 0}}}), ElementsAre(9));
}

TEST_F(Texture, MovesKeepWhoOwnsTheHandles) {
  FloatPlane owner(context(), {3, 2}, six_);
  const cl_mem image = owner.image();
  check(clRetainMemObject(image));
  const Owned<cl_mem> witness(image);
  {
    FloatPlane borrower = FloatPlane::wrap(image, owner.sampler());
    FloatPlane other(context(), {3, 2}, six_);
    EXPECT_TRUE(borrower == owner && other != owner);
    other = std::move(borrower);
    const FloatPlane moved = std::move(other);
    EXPECT_FALSE(moved.owns_handles());
    EXPECT_EQ(moved.device(), device());
  }
  EXPECT_EQ(references(image), 2);
  {
    const FloatPlane heir = std::move(owner);
    EXPECT_TRUE(heir.owns_handles());
    EXPECT_EQ(references(image), 2);
  }
  EXPECT_EQ(references(image), 1);
}

TEST_F(Texture, ErrorsCarryACodeAndAReason) {
  using IntLine = texture_view<int, 1>;
  const std::vector<int> ints(4);
  const FloatPlane plane(context(), {3, 2}, six_);
  EXPECT_THAT([&] { FloatPlane(context(), {3, 3}, six_); },
              throws(CL_INVALID_VALUE, "6 elements do not make a texture of size 3 x 3"));
  EXPECT_THAT([&] { FloatPlane(context(), {3, 2}, six_, {.address = address_mode::wrap}); },
              throws(CL_INVALID_VALUE, "normalized coordinates"));
  EXPECT_THAT([&] { IntLine(context(), {4}, ints, {.filter = filter_mode::linear}); },
              throws(CL_INVALID_VALUE, "linear"));
  EXPECT_THAT([&] { IntLine(context(), {4}, ints, {.read = read_mode::normalized_float}); },
              throws(CL_IMAGE_FORMAT_NOT_SUPPORTED, "16-bit"));
  EXPECT_THAT([&] { IntLine(context(), {1 << 20}, std::vector<int>(1 << 20)); },
              throws(CL_INVALID_IMAGE_SIZE, "larger"));
  EXPECT_THAT([&] { IntLine::wrap(plane.image(), plane.sampler()); }, throws(CL_INVALID_MEM_OBJECT, "1D image"));
  EXPECT_THAT(([&] { texture_view<int, 2>::wrap(plane.image(), plane.sampler()); }),
              throws(CL_IMAGE_FORMAT_MISMATCH, "format"));
  EXPECT_THAT([&] { texture_binding<int>(upload(ints).get(), 2, 3); }, throws(CL_INVALID_VALUE, "4 elements"));
  EXPECT_THAT([&] { texture_binding<int>(plane.image(), 0); }, throws(CL_INVALID_MEM_OBJECT, "only a buffer"));
}

TEST_F(Texture, BindsFromAnyOffsetWithNoCopy) {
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

TEST_F(Texture, ABindingLetsGoOfItsBuffer) {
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

TEST_F(Texture, IteratorReadsStructsOfAnySizeAlikeOnBothSides) {
  expectIteratorReads<3>();
  expectIteratorReads<6>();
  expectIteratorReads<20>();
  expectIteratorReads<24>();
  expectIteratorReads<48>();
}

TEST_F(Texture, IteratorsAreOrderedAndStepBothWays) {
  const Owned<cl_mem> memory = upload(std::vector<double>{1, 3, 5, 7, 9, 11});
  const texture_iterator<double> first(queue(), memory.get());
  const auto last = 6 + first;
  EXPECT_TRUE(first < last && first <= last && last > first && last >= first && first != last);
  EXPECT_FALSE(last < first || last <= first || first > last || first >= last || first < first + 0);
  EXPECT_TRUE(first + 2 == texture_iterator<double>(queue(), memory.get(), 2, 1));
  EXPECT_EQ(first - last, -6);
  EXPECT_EQ(last[-1], 11);

  auto it = first;
  EXPECT_EQ(*it++, 1);
  EXPECT_EQ(*++it, 5);
  EXPECT_EQ(*it--, 5);
  EXPECT_EQ(*--it, 1);
  EXPECT_EQ(std::ranges::lower_bound(first, last, 6.0) - first, 3);
  EXPECT_THAT([&] { *last; }, throws(CL_INVALID_VALUE, "element 6 is outside"));
}

}  // namespace
}  // namespace weft::test
