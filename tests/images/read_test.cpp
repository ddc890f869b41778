// read_image* against the specification's formulas.
#include <gmock/gmock.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>

#include "fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* kSampleAtFloats = R"(
kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* at, global uint4* out) {
  out[get_global_id(0)] = READ(image, sampler, AT(at[get_global_id(0)]));
})";

// Neighbouring work-items read neighbouring texels, so that some vectors lie inside the image and some do not.
constexpr const char* kSweep = R"(
kernel void k(read_only IMAGE image, sampler_t sampler, int4 start, global uint4* out) {
  int4 id = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  out[(id.z * get_global_size(1) + id.y) * get_global_size(0) + id.x] = READ(image, SAMPLER AT(start + id));
})";

class Read : public ImageTest {
 protected:
  Size3 randomSize() { return {pick(std::array<size_t, 6>{1, 2, 3, 7, 16, 37}), 1 + below(5), 1 + below(4)}; }

  Sampling randomSampling(const Format& format, bool integerCoordinates) {
    Sampling sampling{.normalized = !integerCoordinates && below(3) != 0};
    const size_t modes = sampling.normalized ? 5 : 3;
    sampling.addressing.fill(kAddressingModes[below(modes)]);
    if (below(4) == 0)
      for (cl_addressing_mode& mode : sampling.addressing) mode = kAddressingModes[below(modes)];
    if (below(4) == 0) {
      sampling.addressing[below(2)] = CL_ADDRESS_CLAMP;
      sampling.border = randomColor(format.scalar());
      if (format.order == CL_DEPTH) sampling.border = {sampling.border->front(), 0, 0, 1};
    }
    if (!integerCoordinates && format.scalar() == Scalar::Float && below(3) != 0) sampling.filter = CL_FILTER_LINEAR;
    return sampling;
  }

  // The first half lie well inside; the rest are anywhere, and often on an edge, a centre or a seam.
  std::vector<Float4> randomCoordinates(const ReferenceImage& image, bool normalized) {
    std::vector<Float4> coordinates(100);
    for (size_t i = 0; i < coordinates.size(); ++i) {
      for (unsigned axis = 0; axis < 3; ++axis) {
        const auto size = static_cast<float>(image.size[axis]);
        float u = i < 48 ? between(0.5f, size - 0.5f) : between(-2.5f * size, 3.5f * size);
        if (i >= 48 && below(2) == 0) u = between(-1.5f, size + 1.5f);
        if (below(4) == 0 || (i < 16 && axis == 1)) u = std::floor(u) + (i < 16 || below(2) ? 0.5f : 0.0f);
        coordinates[i][axis] = normalized && axis < image.dimensions() ? u / size : u;
      }
    }
    return coordinates;
  }

  // Nearest reads are exact, but for sRGB. A filter may be off by a few roundings of the largest value that it blends.
  static void expectSamples(const ReferenceImage& image, const Sampling& sampling, const std::vector<Float4>& at,
                            const std::vector<Bits>& results) {
    for (size_t i = 0; i < at.size(); ++i) {
      const Sample expected = image.sample(sampling, at[i]);
      const double error = image.format.isSrgb()                 ? kSrgbError
                           : sampling.filter == CL_FILTER_LINEAR ? 6 * FLT_EPSILON
                                                                 : 0;
      const double tolerance = error * expected.magnitude;
      ASSERT_THAT(fromBits(results[i], image.format.scalar()),
                  testing::Pointwise(testing::DoubleNear(tolerance), expected.color))
          << describe(image) << ", at " << testing::PrintToString(at[i]) << ", normalized " << sampling.normalized
          << ", addressing " << testing::PrintToString(sampling.addressing) << ", filter " << sampling.filter
          << ", border " << testing::PrintToString(sampling.border);
    }
  }

  std::vector<Bits> sampleAt(const ReferenceImage& image, const Sampling& sampling, const std::vector<Float4>& at) {
    std::vector<Bits> results(at.size());
    run(kernelFor(image, kSampleAtFloats), {{at.size()}}, upload(image), makeSampler(sampling, image.format.scalar()),
        at, results);
    return results;
  }

  // Reads every texel, and `margin` more on each side.
  void expectSweep(const ReferenceImage& image, const Sampling& sampling, bool usesSampler, int margin) {
    Size3 range = image.size;
    Int4 start{};
    for (unsigned axis = 0; axis < image.axes(); ++axis) {
      range[axis] += 2 * margin;
      start[axis] = -margin;
    }
    std::vector<Float4> at;
    for (int z = 0; z < static_cast<int>(range[2]); ++z)
      for (int y = 0; y < static_cast<int>(range[1]); ++y)
        for (int x = 0; x < static_cast<int>(range[0]); ++x)
          at.push_back({1.0f * (x + start[0]), 1.0f * (y + start[1]), 1.0f * (z + start[2])});

    std::vector<Bits> results(at.size());
    run(kernelFor(image, kSweep, usesSampler ? "-DSAMPLER=sampler," : "-DSAMPLER="), {{range.begin(), range.end()}},
        upload(image), makeSampler(sampling, image.format.scalar()), start, results);
    expectSamples(image, sampling, at, results);
  }

  static constexpr Sampling kNoSampler{false, {CL_ADDRESS_NONE, CL_ADDRESS_NONE, CL_ADDRESS_NONE}};
};

TEST_F(Read, FloatCoordinatesFollowTheSpecification) {
  // Every format once, and then more of those that can be filtered.
  const std::vector<Format> all = formats(CL_MEM_OBJECT_IMAGE2D);
  for (size_t i = 0; i < all.size() + 100 && !HasFailure(); ++i) {
    Format format = all[i % all.size()];
    while (i >= all.size() && format.scalar() != Scalar::Float) format = pick(all);
    const auto type = format.order == CL_DEPTH ? kSampledTypes[2 + below(2)] : pick(kSampledTypes);
    const ReferenceImage image = randomImage(type, format, randomSize());
    const Sampling sampling = randomSampling(format, false);
    const std::vector<Float4> at = randomCoordinates(image, sampling.normalized);
    expectSamples(image, sampling, at, sampleAt(image, sampling, at));
  }
}

TEST_F(Read, IntegerCoordinatesFollowTheSpecification) {
  for (int i = 0; i < 60 && !HasFailure(); ++i) {
    const cl_mem_object_type type = pick(kSampledTypes);
    const ReferenceImage image = randomImage(type, pick(formats(type)), {35 + below(20), 1 + below(3), 1 + below(3)});
    expectSweep(image, randomSampling(image.format, true), true, 2);
  }
}

// Past its limit of variants, a kernel reads formats and modes at run time.
TEST_F(Read, OneKernelServesAnyNumberOfFormatsAndSamplers) {
  for (const Format& format : formats(CL_MEM_OBJECT_IMAGE3D)) {
    for (int i = 0; i < 4 && format.scalar() == Scalar::Float && !HasFailure(); ++i) {
      const ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE3D, format, randomSize());
      const Sampling sampling = randomSampling(format, false);
      const std::vector<Float4> at = randomCoordinates(image, sampling.normalized);
      expectSamples(image, sampling, at, sampleAt(image, sampling, at));
    }
  }
}

TEST_F(Read, NeedsNoSampler) {
  for (int i = 0; i < 18; ++i) {
    const cl_mem_object_type type = i % 6 < 5 ? kSampledTypes[i % 6] : CL_MEM_OBJECT_IMAGE1D_BUFFER;
    expectSweep(randomImage(type, pick(formats(type)), {50, 2, 2}), kNoSampler, false, 1);
  }
}

TEST_F(Read, EveryCodeIsExact) {
  const Format narrow[] = {{CL_RG, CL_UNORM_INT8},        {CL_RG, CL_SNORM_INT8},          {CL_R, CL_UNORM_INT16},
                           {CL_R, CL_SNORM_INT16},        {CL_RGB, CL_UNORM_SHORT_565},    {CL_RGB, CL_UNORM_SHORT_555},
                           {CL_RGB, CL_UNORM_INT_101010}, {CL_RGBA, CL_UNORM_INT_101010_2}};
  for (const Format& format : narrow) {
    ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, format, {256, 256, 1});
    for (uint32_t code = 0; code < 65536; ++code) {
      const uint32_t texel = format.texelBytes() == 4
                                 ? std::rotl(code % 1024 * 0x100401 | code >> 14 << 30, format.order == CL_RGBA ? 2 : 0)
                                 : code;
      std::memcpy(&image.bytes[code * format.texelBytes()], &texel, format.texelBytes());
    }
    std::vector<Bits> results(65536);
    run(kernelFor(image, kSweep, "-DSAMPLER="), {{256, 256}}, upload(image), makeSampler({}), Int4{}, results);
    for (size_t code = 0; code < results.size(); ++code)
      ASSERT_EQ(results[code], toBits(format.decode(&image.bytes[code * format.texelBytes()]), Scalar::Float))
          << describe(image) << ", code " << code;
  }
}

TEST_F(Read, FilterIsExactAtTexelCentres) {
  ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_UNORM_INT8}, {16, 16, 1});
  std::iota(image.bytes.begin(), image.bytes.end(), 0);
  std::vector<Float4> at(256);
  for (int code = 0; code < 256; ++code) at[code] = {0.5f + (code & 15), 0.5f + (code >> 4)};
  expectSamples(image, {}, at, sampleAt(image, {.filter = CL_FILTER_LINEAR}, at));
}

TEST_F(Read, InfinityReachesOnlySamplesThatBlendIt) {
  ReferenceImage image{CL_MEM_OBJECT_IMAGE2D, kRedFloat, {3, 3, 1}, Bytes(36)};
  const float texels[] = {2, NAN, INFINITY, NAN, NAN, NAN, INFINITY, NAN, 5};
  std::memcpy(image.bytes.data(), texels, sizeof texels);
  const auto reds = [&](cl_addressing_mode mode, const std::vector<Float4>& at) {
    std::vector<double> values;
    for (const Bits& bits : sampleAt(image, {false, {mode, mode, mode}, CL_FILTER_LINEAR}, at))
      values.push_back(fromBits(bits, Scalar::Float)[0]);
    return values;
  };
  EXPECT_THAT(reds(CL_ADDRESS_CLAMP_TO_EDGE, {{0.25f, -4}, {2.75f, 9}, {2.5f, 0.5f}}),
              testing::ElementsAre(2, 5, INFINITY));
  EXPECT_THAT(reds(CL_ADDRESS_CLAMP, {{0, 0}, {3, 2.5f}, {9, 0.5f}, {1.5f, -7}}), testing::ElementsAre(0.5, 2.5, 0, 0));
}

TEST_F(Read, SamplersMayBeLiteralsOrChosenAtRunTime) {
  const ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, kRgba8, {7, 5, 1});
  const Sampling given{
      true, {CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_CLAMP}, CL_FILTER_NEAREST, {{1, 2, 3, 4}}};
  const Sampling literal{true, {CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}, CL_FILTER_LINEAR};
  const std::vector<Float4> at = randomCoordinates(image, true);
  const Owned<cl_kernel>& chooser = kernelFor(image, R"(
    constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
    __attribute__((noinline)) uint4 look(read_only image2d_t image, sampler_t s, float2 at) { return READ(image, s, at); }
    kernel void k(read_only image2d_t image, sampler_t given, int parity, global const float4* at, global uint4* out) {
      size_t i = get_global_id(0);
      out[i] = i % 2 == parity ? look(image, given, at[i].xy) : look(image, mirror, at[i].xy);
    })");
  for (const int parity : {0, 1}) {
    std::vector<Bits> results(at.size());
    run(chooser, {{at.size()}}, upload(image), makeSampler(given), parity, at, results);
    for (size_t i = 0; i < at.size(); ++i)
      expectSamples(image, static_cast<int>(i % 2) == parity ? given : literal, {at[i]}, {results[i]});
  }
}

TEST_F(Read, QueriesDescribeTheImage) {
  const auto image = [&](cl_mem_object_type type, Format format) {
    return upload(randomImage(type, format, {7, 5, 3}));
  };
  std::vector<Int4> out(5);
  run(R"(kernel void k(read_only image1d_buffer_t line, write_only image1d_array_t lines, read_only image2d_depth_t depth,
                       read_only image2d_array_t layers, write_only image3d_t volume, global int4* out) {
           out[0] = (int4)(get_image_width(line), get_image_width(lines), (int)get_image_array_size(lines), 0);
           out[1] = (int4)(get_image_dim(depth), get_image_channel_order(depth), get_image_channel_data_type(depth));
           out[2] = (int4)(get_image_dim(layers), get_image_height(layers), (int)get_image_array_size(layers));
           out[3] = get_image_dim(volume);
           out[4] = (int4)(get_image_depth(volume), get_image_num_mip_levels(volume), get_image_channel_order(volume), 0);
         })",
      {{1}}, image(CL_MEM_OBJECT_IMAGE1D_BUFFER, kRgba8), image(CL_MEM_OBJECT_IMAGE1D_ARRAY, kRgba8),
      image(CL_MEM_OBJECT_IMAGE2D, {CL_DEPTH, CL_FLOAT}), image(CL_MEM_OBJECT_IMAGE2D_ARRAY, kRgba8),
      image(CL_MEM_OBJECT_IMAGE3D, kRedFloat), out);
  EXPECT_EQ(out,
            (std::vector<Int4>{{7, 7, 5, 0}, {7, 5, CL_DEPTH, CL_FLOAT}, {7, 5, 5, 3}, {7, 5, 3, 0}, {3, 1, CL_R, 0}}));
}

}  // namespace
}  // namespace weft::test
