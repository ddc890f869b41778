// read_imageh and write_imageh, which must give what the float forms do, rounded.
#include <CL/cl_half.h>

#include <cstring>
#include <numeric>

#include "fixture.hpp"

namespace weft::test {
namespace {

using Half4 = std::array<cl_half, 4>;

class Halves : public ImageTest {
 protected:
  static constexpr Format kFormats[] = {
      {CL_RGBA, CL_HALF_FLOAT}, {CL_R, CL_HALF_FLOAT},     {CL_RA, CL_HALF_FLOAT},       kRgba8,
      {CL_RG, CL_SNORM_INT16},  {CL_sRGBA, CL_UNORM_INT8}, {CL_RGB, CL_UNORM_SHORT_565}, {CL_RGBA, CL_FLOAT}};
};

TEST_F(Halves, ReadsAreTheFloatsRounded) {
  for (size_t turn = 0; turn < 2 * std::size(kFormats); ++turn) {
    const ReferenceImage image = randomImage(kSampledTypes[turn % 5], kFormats[turn / 2], {21, 3, 2});
    Sampling sampling{.filter = turn % 2 == 0 ? cl_filter_mode{CL_FILTER_NEAREST} : CL_FILTER_LINEAR};
    if (turn % 3 == 0) sampling.border = randomColor(Scalar::Float);
    std::vector<Float4> at(50);
    for (Float4& place : at) place = {between(-2, 23), between(-1, 4), between(-1, 3)};
    std::vector<float> floats(at.size() * 12);
    std::vector<cl_half> halves(floats.size());
    run(kernelFor(image, R"(
          #pragma OPENCL EXTENSION cl_khr_fp16 : enable
          #define BOTH(n, ...) floats[3 * i + n] = read_imagef(__VA_ARGS__), halves[3 * i + n] = read_imageh(__VA_ARGS__)
          kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* at, global float4* floats,
                        global half4* halves) {
            int i = get_global_id(0);
            BOTH(0, image, sampler, AT(at[i]));
            BOTH(1, image, sampler, AT(convert_int4(at[i])));
            BOTH(2, image, AT((int4)(i, 1, 1, 0)));
          })"),
        {{at.size()}}, upload(image), makeSampler(sampling), at, floats, halves);
    for (size_t i = 0; i < floats.size(); ++i)
      ASSERT_EQ(halves[i], cl_half_from_float(floats[i], CL_HALF_RTE)) << describe(image) << ", value " << i;
  }
}

TEST_F(Halves, WritesConvertToTheFormat) {
  for (size_t turn = 0; turn < std::size(kFormats); ++turn) {
    const Format& format = kFormats[turn];
    ReferenceImage image =
        randomImage(turn < 5 ? kSampledTypes[turn] : CL_MEM_OBJECT_IMAGE1D_BUFFER, format, {37, 1, 1});
    const Owned<cl_mem> memory = upload(image);
    std::vector<Half4> colors(40);
    for (int x = 0; x < 37; ++x) {
      // An sRGB code's own value is far from any tie.
      Color color = format.isSrgb() ? format.decode(&image.bytes[4 * ((x + 1) % 37)]) : randomColor(Scalar::Float);
      for (size_t i = 0; i < 4; ++i) {
        colors[x][i] = cl_half_from_double(color[i], CL_HALF_RTE);
        color[i] = cl_half_to_float(colors[x][i]);
      }
      std::ranges::copy(format.encode(color), &image.bytes[image.offsetOf({x, 0, 0})]);
    }
    run(kernelFor(image, R"(
          #pragma OPENCL EXTENSION cl_khr_fp16 : enable
          kernel void k(write_only IMAGE image, global const half4* colors) {
            write_imageh(image, AT((int4)(get_global_id(0), 0, 0, 0)), colors[get_global_id(0)]);
          })"),
        {{colors.size()}}, memory, colors);
    EXPECT_EQ(download(memory, image), image.bytes) << describe(image);
  }
}

// A conversion to float and back would make the signalling NaNs quiet.
TEST_F(Halves, AHalfImageKeepsEveryBit) {
  ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, kFormats[0], {128, 128});
  std::vector<cl_half> every(65536);
  std::iota(every.begin(), every.end(), 0);
  std::memcpy(image.bytes.data(), every.data(), image.bytes.size());
  const Owned<cl_mem> copy = create(image.format, descriptionOf(image));
  run(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         kernel void k(read_only image2d_t from, write_only image2d_t to) {
           int2 at = (int2)(get_global_id(0), get_global_id(1));
           write_imageh(to, at, at.y % 2 ? read_imageh(from, at) : read_imageh(from, CLK_ADDRESS_CLAMP, convert_float2(at)));
         })",
      {{128, 128}}, upload(image), copy);
  EXPECT_TRUE(download(copy, image) == image.bytes);
}

}  // namespace
}  // namespace weft::test
