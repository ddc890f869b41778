#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "fixture.hpp"

namespace weft::test {
namespace {

class Mipmap : public ImageTest {
 protected:
  void makeLevels(cl_mem_object_type type, Format format, Size3 size, unsigned count) {
    levels_.clear();
    for (unsigned level = 0; level < count; ++level) {
      levels_.push_back(randomImage(type, format, size));
      for (unsigned axis = 0; axis < levels_[0].dimensions(); ++axis) size[axis] = std::max<size_t>(size[axis] / 2, 1);
    }
    cl_image_desc description = descriptionOf(levels_[0]);
    description.num_mip_levels = count;
    memory_ = create(format, description);
    for (unsigned level = 0; level < count; ++level)
      check(clEnqueueWriteImage(queue(), memory_.get(), CL_TRUE, originOf(level).data(), levels_[level].size.data(), 0,
                                0, levels_[level].bytes.data(), 0, nullptr, nullptr));
  }

  std::array<size_t, 4> originOf(size_t level) const {
    std::array<size_t, 4> origin{};
    origin[levels_[0].axes()] = level;
    return origin;
  }

  Bytes readLevel(size_t level) const {
    Bytes bytes(levels_[level].bytes.size());
    check(clEnqueueReadImage(queue(), memory_.get(), CL_TRUE, originOf(level).data(), levels_[level].size.data(), 0, 0,
                             bytes.data(), 0, nullptr, nullptr));
    return bytes;
  }

  Owned<cl_sampler> mipSampler(cl_filter_mode mipFilter, float lodMin, float lodMax) const {
    const cl_sampler_properties properties[] = {CL_SAMPLER_ADDRESSING_MODE,
                                                CL_ADDRESS_REPEAT,
                                                CL_SAMPLER_FILTER_MODE,
                                                CL_FILTER_LINEAR,
                                                CL_SAMPLER_MIP_FILTER_MODE,
                                                mipFilter,
                                                CL_SAMPLER_LOD_MIN,
                                                std::bit_cast<uint32_t>(lodMin),
                                                CL_SAMPLER_LOD_MAX,
                                                std::bit_cast<uint32_t>(lodMax),
                                                0};
    cl_int status = CL_SUCCESS;
    Owned<cl_sampler> sampler(clCreateSamplerWithProperties(context(), properties, &status));
    check(status, "clCreateSamplerWithProperties");
    return sampler;
  }

  void expectLod(const Bits& result, const Float4& at, float lod, double tolerance) const {
    const Sampling sampling{true, {CL_ADDRESS_REPEAT, CL_ADDRESS_REPEAT, CL_ADDRESS_REPEAT}, CL_FILTER_LINEAR};
    Color expected = levels_[static_cast<size_t>(lod)].sample(sampling, at).color;
    const Color coarse = levels_[static_cast<size_t>(std::ceil(lod))].sample(sampling, at).color;
    for (size_t i = 0; i < 4; ++i) expected[i] += (lod - std::floor(lod)) * (coarse[i] - expected[i]);
    ASSERT_THAT(fromBits(result, Scalar::Float), testing::Pointwise(testing::DoubleNear(tolerance), expected))
        << describe(levels_[0]) << ", lod " << lod;
  }

  std::vector<ReferenceImage> levels_;
  Owned<cl_mem> memory_;
};

TEST_F(Mipmap, ReadsChooseOrBlendLevels) {
  for (const cl_mem_object_type type : kSampledTypes) {
    makeLevels(type, kRgba8, {19, 6, 3}, 5);
    std::vector<Float4> at(70);
    for (Float4& coordinate : at) coordinate = {between(-1, 2), between(-1, 2), between(-1, 2), between(-1, 6)};
    for (const bool blends : {false, true}) {
      const float lodMin = blends ? 0.25f : 0;
      const float lodMax = blends && type == CL_MEM_OBJECT_IMAGE2D ? 2.5f : 1000;
      std::vector<Bits> results(at.size());
      run(kernelFor(levels_[0], R"(
            kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* at, global uint4* out) {
              size_t i = get_global_id(0);
              out[i] = READ(image, sampler, AT(at[i]), at[i].w);
            })"),
          {{at.size()}}, memory_, mipSampler(blends ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, lodMin, lodMax), at,
          results);
      for (size_t i = 0; i < at.size(); ++i) {
        const float lod = std::clamp(at[i][3], lodMin, std::min(lodMax, 4.0f));
        expectLod(results[i], at[i], blends ? lod : std::rint(lod), 1e-6);
      }
    }
  }
}

TEST_F(Mipmap, GradientsChooseTheLevelWhereTheySpanOneTexel) {
  makeLevels(CL_MEM_OBJECT_IMAGE2D, kRgba8, {32, 8, 1}, 6);
  const std::vector<Float4> gradients{
      {0, 0, 0, 0}, {4 / 32.0f, 0, 0, 1 / 8.0f}, {0, 1 / 8.0f, 3 / 32.0f, -4 / 8.0f}, {INFINITY, 0, 0, 0}};
  const float lods[] = {0, 2, std::log2(5.0f), 5};
  std::vector<Bits> results(gradients.size());
  run(kernelFor(levels_[0], R"(
        kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* gradients, global uint4* out) {
          size_t i = get_global_id(0);
          out[i] = READ(image, sampler, (float2)(0.3f, 0.6f), gradients[i].xy, gradients[i].zw);
        })"),
      {{results.size()}}, memory_, mipSampler(CL_FILTER_LINEAR, 0, 1000), gradients, results);
  for (size_t i = 0; i < results.size(); ++i) expectLod(results[i], {0.3f, 0.6f}, lods[i], 1e-5);
}

TEST_F(Mipmap, WritesReachOneLevelAndNoneThatIsMissing) {
  const Format format{CL_RG, CL_UNSIGNED_INT16};
  for (const cl_mem_object_type type : kSampledTypes) {
    makeLevels(type, format, {9, 4, 2}, 3);
    run(kernelFor(levels_[0], R"(
          kernel void k(write_only IMAGE image) {
            int x = get_global_id(0), lod = get_global_id(1) - 1;
            if (lod != 0) WRITE(image, AT((int4)(x, 0, 0, 0)), lod, (uint4)(x, lod + get_image_num_mip_levels(image), 0, 0));
          })"),
        {{12, 6}}, memory_);
    for (size_t level = 0; level < 3; ++level) {
      ReferenceImage& expected = levels_[level];
      for (int x = 0; level != 0 && expected.contains({x, 0, 0}); ++x)
        std::ranges::copy(format.encode({1.0 * x, level + 3.0}), &expected.bytes[expected.offsetOf({x, 0, 0})]);
      EXPECT_EQ(readLevel(level), expected.bytes) << describe(expected);
    }
  }
}

TEST_F(Mipmap, HostCommandsNameTheLevelInTheOrigin) {
  makeLevels(CL_MEM_OBJECT_IMAGE2D_ARRAY, kRgba8, {8, 4, 2}, 3);
  const Size3 smallest = levels_[2].size;
  check(clEnqueueCopyImage(queue(), memory_.get(), memory_.get(), originOf(2).data(), originOf(1).data(),
                           smallest.data(), 0, nullptr, nullptr));
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  auto* mapped =
      static_cast<uint8_t*>(clEnqueueMapImage(queue(), memory_.get(), CL_TRUE, CL_MAP_READ, originOf(1).data(),
                                              smallest.data(), &rowPitch, &slicePitch, 0, nullptr, nullptr, nullptr));
  ASSERT_NE(mapped, nullptr);
  EXPECT_EQ(rowPitch, 16);
  EXPECT_EQ(Bytes(mapped + slicePitch, mapped + slicePitch + 8),
            Bytes(levels_[2].bytes.begin() + 8, levels_[2].bytes.end()));
  check(clEnqueueUnmapMemObject(queue(), memory_.get(), mapped, 0, nullptr, nullptr));

  const Bits color{};
  const auto fill = [&](size_t level, Size3 region) {
    return clEnqueueFillImage(queue(), memory_.get(), &color, originOf(level).data(), region.data(), 0, nullptr,
                              nullptr);
  };
  EXPECT_EQ(fill(3, {1, 1, 1}), CL_INVALID_MIP_LEVEL);
  EXPECT_EQ(fill(2, levels_[1].size), CL_INVALID_VALUE);
  EXPECT_EQ(fill(2, smallest), CL_SUCCESS);
  EXPECT_EQ(readLevel(2), Bytes(16));
  EXPECT_EQ(readLevel(0), levels_[0].bytes);
}

}  // namespace
}  // namespace weft::test
