#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <CL/weft_texture.hpp>
#include <algorithm>
#include <cstring>
#include <numeric>

#include "textures/fixture.hpp"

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
static_assert(texel<cl_short4> && texel<std::array<half, 2>> && !texel<double> && !texel<std::array<float, 3>>);
static_assert(format_of<cl_uchar4>().image_channel_order == CL_RGBA);
static_assert(format_of<cl_uchar4>().image_channel_data_type == CL_UNSIGNED_INT8);
static_assert(format_of<cl_short2>().image_channel_order == CL_RG);
static_assert(format_of<cl_short2>(read_mode::normalized_float).image_channel_data_type == CL_SNORM_INT16);
static_assert(format_of<half>().image_channel_data_type == CL_HALF_FLOAT);

struct alignas(16) AlignedFloats {
  float x, y, z, w;
};
struct alignas(16) Padded {
  float x, y, z;
};
struct InnerArray {
  int16_t channels[2];
};
struct Packed {
  unsigned red : 10, green : 10, blue : 12;
};
template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

template <class T>
constexpr bool hasFormat(cl_channel_order order, cl_channel_type type) {
  return format_of<T>().image_channel_order == order && format_of<T>().image_channel_data_type == type;
}
static_assert(hasFormat<Plain<uint8_t, 4>>(CL_RGBA, CL_UNSIGNED_INT8) &&
              hasFormat<Plain<int, 1>>(CL_R, CL_SIGNED_INT32));
static_assert(hasFormat<AlignedFloats>(CL_RGBA, CL_FLOAT) && hasFormat<InnerArray>(CL_RG, CL_SIGNED_INT16));
static_assert(hasFormat<Plain<half, 1>>(CL_R, CL_HALF_FLOAT) && hasFormat<Plain<half, 2>>(CL_RG, CL_HALF_FLOAT));
static_assert(hasFormat<cl_half2>(CL_RG, CL_HALF_FLOAT) && hasFormat<cl_half4>(CL_RGBA, CL_HALF_FLOAT));
static_assert(hasFormat<cl_ushort4>(CL_RGBA, CL_UNSIGNED_INT16));
static_assert(!texel<Padded> && !texel<Packed> && !texel<Plain<double, 2>> && !texel<Plain<int64_t, 1>>);
static_assert(!texel<Pair<float, int>> && !texel<Pair<int, unsigned>> && !texel<Pair<int, short>>);
static_assert(!texel<Pair<half, uint16_t>> && !texel<Pair<uint16_t, half>> && !texel<std::string>);

// Holds a reference and gives out the raw handle, as the classes of opencl.hpp do.
template <class Handle>
struct Wrapper {
  Handle operator()() const { return owned.get(); }
  Owned<Handle> owned;
};

cl_uint samplerReferences(cl_sampler sampler) {
  return detail::info<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT);
}

class Texture : public TextureFixture {
 protected:
  std::vector<float> redAt(const FloatPlane& view, const std::vector<cl_float2>& at) const {
    return results<float>(R"(
      float look(WEFT_TEXTURE_2D(t), float2 at) { return WEFT_READ_F(t, at).x; }
      kernel void k(WEFT_TEXTURE_2D(t), global float2* at, global float* out) {
        out[get_global_id(0)] = look(WEFT_TEXTURE(t), at[get_global_id(0)]);
      })",
                          at.size(), view, upload(at).get());
  }

  // Four codes as an array of this rank. Views in both read modes must show them, and what either view then writes.
  template <size_t kRank>
  void expectBothReadModes(const std::array<size_t, kRank>& extent, const std::string& coordinate, bool inPlace) {
    using View = texture_view<Plain<int8_t, 1>, kRank>;
    const std::string head = "kernel void k(WEFT_TEXTURE_" + std::to_string(kRank) +
                             "D(t), global float* out) { int i = get_global_id(0); out[i] = ";
    std::vector<Plain<int8_t, 1>> codes{{-128}, {-127}, {0}, {127}};
    View raw = inPlace ? View::over_host_memory(context(), extent, codes) : View(context(), extent, codes);
    const View sibling = raw.with_sampling({.address = address_mode::clamp});
    View scaled = sibling.with_sampling({.read = read_mode::normalized_float});
    const auto integers = [&] { return results<float>(head + "WEFT_READ_I(t, " + coordinate + ").x; }", 4, raw); };
    const auto floats = [&] { return results<float>(head + "WEFT_READ_F(t, " + coordinate + ").x; }", 4, scaled); };
    EXPECT_THAT(integers(), ElementsAre(-128, -127, 0, 127));
    EXPECT_THAT(floats(), ElementsAre(-1, -1, 0, 1));
    EXPECT_EQ(scaled.with_sampling({}).image(), raw.image());
    EXPECT_EQ(raw.with_sampling({.read = read_mode::normalized_float}).image(), scaled.image());

    raw.write(queue(), std::vector<Plain<int8_t, 1>>{{127}, {0}, {0}, {-127}});
    EXPECT_THAT(floats(), ElementsAre(1, 0, 0, -1));
    scaled.write(queue(), std::vector<Plain<int8_t, 1>>{{0}, {127}, {0}, {0}});
    EXPECT_THAT(integers(), ElementsAre(0, 127, 0, 0));
    codes[0].x = 127;
    EXPECT_THAT(floats(), ElementsAre(inPlace ? 1 : 0, 1, 0, 0));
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

TEST_F(Texture, WrapCanTakeOwnership) {
  const FloatPlane maker(context(), {3, 2}, six_);
  const auto counts = [&] { return std::array{references(maker.image()), samplerReferences(maker.sampler())}; };
  const auto retainBoth = [&] {
    check(clRetainMemObject(maker.image()));
    check(clRetainSampler(maker.sampler()));
  };
  retainBoth();
  EXPECT_THROW((texture_view<int, 2>::wrap(maker.image(), maker.sampler(), ownership::take)), texture_error);
  {
    const FloatPlane owner = FloatPlane::wrap(maker.image(), maker.sampler(), ownership::take);
    EXPECT_TRUE(owner.owns_handles());
    EXPECT_THAT(counts(), ElementsAre(2, 2));
  }
  EXPECT_THAT(counts(), ElementsAre(1, 1));

  retainBoth();
  {
    const FloatPlane owner = FloatPlane::wrap(Wrapper<cl_mem>{Owned<cl_mem>(maker.image())},
                                              Wrapper<cl_sampler>{Owned<cl_sampler>(maker.sampler())}, ownership::take);
    EXPECT_THAT(counts(), ElementsAre(2, 2));
  }
  EXPECT_THAT(counts(), ElementsAre(1, 1));
}

TEST_F(Texture, ViewsShareAnArrayAndOutliveEachOther) {
  auto point = std::make_unique<FloatPlane>(context(), FloatPlane::extent_type{3, 2}, six_);
  const FloatPlane smooth = point->with_sampling({.address = address_mode::clamp, .filter = filter_mode::linear});
  EXPECT_EQ(smooth.image(), point->image());
  EXPECT_THAT(redAt(*point, {{{1, 0.5f}}, {{9, 0.5f}}}), ElementsAre(2, 0));
  EXPECT_THAT(redAt(smooth, {{{1, 0.5f}}, {{9, 0.5f}}}), ElementsAre(1.5f, 3));
  point->write(queue(), std::vector<float>{3, 5, 7, 0, 0, 0});
  point.reset();
  EXPECT_THAT(redAt(smooth, {{{1, 0.5f}}, {{9, 0.5f}}}), ElementsAre(4, 7));
  EXPECT_EQ(references(smooth.image()), 1);
}

TEST_F(Texture, ViewsOfOneArrayMayDifferInReadMode) {
  for (const bool inPlace : {false, true}) {
    expectBothReadModes<1>({4}, "i", inPlace);
    expectBothReadModes<2>({2, 2}, "(int2)(i % 2, i / 2)", inPlace);
    expectBothReadModes<3>({2, 1, 2}, "(int4)(i % 2, 0, i / 2, 0)", inPlace);
  }
}

TEST_F(Texture, FiltersStructsOfHalves) {
  const std::vector<Plain<half, 2>> pairs{{{0}, {0x3c00}}, {{0}, {0x4200}}};
  const texture_view<Plain<half, 2>, 1> line(context(), {2}, pairs, {.filter = filter_mode::linear});
  EXPECT_THAT(results<float>("kernel void k(WEFT_TEXTURE_1D(t), global float* out) { *out = WEFT_READ_F(t, 1.0f).y; }",
                             1, line),
              ElementsAre(2));
}

// The expected values are those of CUDA 13.0 on an H200.
TEST_F(Texture, RepeatingModesClampWithoutNormalizedCoordinates) {
  const std::vector<float> four{1, 2, 3, 4};
  const std::vector<cl_float2> at{{{-2.5f, 0.5f}}, {{0, 0.5f}}, {{1.5f, 0.5f}}, {{4, 0.5f}}, {{5.5f, 0.5f}}};
  for (const address_mode mode : {address_mode::wrap, address_mode::mirror})
    for (const filter_mode filter : {filter_mode::point, filter_mode::linear})
      EXPECT_THAT(redAt({context(), {4, 1}, four, {.address = mode, .filter = filter}}, at),
                  ElementsAre(1, 1, 2, 4, 4));
}

TEST_F(Texture, OnlyTheRepeatingAxisClamps) {
  const FloatPlane view(context(), {3, 2}, six_, {.address = {address_mode::mirror, address_mode::border}});
  EXPECT_THAT(redAt(view, {{{4.5f, 0}}, {{0, 2.5f}}}), ElementsAre(3, 0));
}

TEST_F(Texture, ErrorsCarryACodeAndAReason) {
  using IntLine = texture_view<int, 1>;
  const std::vector<int> ints(4);
  const FloatPlane plane(context(), {3, 2}, six_);
  EXPECT_THAT([&] { FloatPlane(context(), {3, 3}, six_); },
              throws(CL_INVALID_VALUE, "6 elements do not make a texture of size 3 x 3"));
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

}  // namespace
}  // namespace weft::test
