// Sampling under WEFT_IMITATE=nvidia. CMakeLists.txt runs these under that setting, and they skip without it.
#include <cfloat>
#include <cmath>
#include <cstdlib>

#include "fixture.hpp"
#include "recording.hpp"

namespace weft::test {
namespace {

cl_mem_object_type shapeOf(const RecordedCase& recorded) {
  static const std::map<std::string, cl_mem_object_type> kShapes{{"1D", CL_MEM_OBJECT_IMAGE1D},
                                                                 {"1D_ARRAY", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                                                 {"2D", CL_MEM_OBJECT_IMAGE2D},
                                                                 {"2D_ARRAY", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                                                 {"3D", CL_MEM_OBJECT_IMAGE3D}};
  return kShapes.at(recorded.shape);
}

Format formatOf(const RecordedCase& recorded) {
  static const std::map<std::string, cl_channel_order> kOrders{
      {"R", CL_R},       {"RG", CL_RG},      {"RA", CL_RA}, {"RGBA", CL_RGBA}, {"LUMINANCE", CL_LUMINANCE},
      {"BGRA", CL_BGRA}, {"sRGBA", CL_sRGBA}};
  static const std::map<std::string, cl_channel_type> kTypes{{"UNORM_INT8", CL_UNORM_INT8},
                                                             {"UNORM_INT16", CL_UNORM_INT16},
                                                             {"SNORM_INT8", CL_SNORM_INT8},
                                                             {"SNORM_INT16", CL_SNORM_INT16},
                                                             {"HALF_FLOAT", CL_HALF_FLOAT},
                                                             {"FLOAT", CL_FLOAT},
                                                             {"UNORM_INT_101010_2", CL_UNORM_INT_101010_2}};
  return {kOrders.at(recorded.order), kTypes.at(recorded.type)};
}

std::string kernelOf(const RecordedCase& recorded) {
  const std::string level = recorded.has("gradients") ? ", AT(in[1]), AT(in[2])"
                            : recorded.levels > 1     ? ", in[0].w"
                                                      : "";
  return R"(kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* in, global uint4* out) {
              in += 3 * get_global_id(0);
              out[get_global_id(0)] = READ(image, sampler, AT(in[0]))" +
         level + ");}";
}

class ImitatedImages : public ImageTest {
 protected:
  void SetUp() override {
    if (!std::getenv("WEFT_IMITATE")) GTEST_SKIP() << "needs WEFT_IMITATE=nvidia";
  }

  Owned<cl_mem> imageOf(const RecordedCase& recorded, ReferenceImage level) const {
    cl_image_desc description = descriptionOf(level);
    description.num_mip_levels = recorded.levels > 1 ? recorded.levels : 0;
    Owned<cl_mem> memory = create(level.format, description);
    const size_t channelBytes =
        level.format.type == CL_UNORM_INT_101010_2 ? 4 : Format{CL_R, level.format.type}.texelBytes();
    std::array<size_t, 4> origin{};
    for (size_t index = 0, skipped = 0; index < recorded.levels; ++index) {
      Bytes bytes(level.size[0] * level.size[1] * level.size[2] * level.format.texelBytes());
      recorded.fill(bytes.data(), bytes.size(), channelBytes, skipped);
      origin[level.axes()] = index;
      check(clEnqueueWriteImage(queue(), memory.get(), CL_TRUE, origin.data(), level.size.data(), 0, 0, bytes.data(), 0,
                                nullptr, nullptr));
      skipped += bytes.size() / channelBytes;
      for (unsigned axis = 0; axis < level.dimensions(); ++axis)
        level.size[axis] = std::max<size_t>(level.size[axis] / 2, 1);
    }
    return memory;
  }

  Owned<cl_sampler> samplerOf(const RecordedCase& recorded) const {
    const auto filter = [&](const char* flag) -> cl_filter_mode {
      return recorded.has(flag) ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    };
    cl_int status = CL_SUCCESS;
    Owned<cl_sampler> sampler(createSampler(
        {CL_SAMPLER_NORMALIZED_COORDS, recorded.has("normalized"), CL_SAMPLER_ADDRESSING_MODE, recorded.addressing(0),
         CL_SAMPLER_FILTER_MODE, filter("linear"), CL_SAMPLER_MIP_FILTER_MODE, filter("miplinear")},
        &status));
    check(status, "creating a sampler");
    return sampler;
  }
};

TEST_F(ImitatedImages, GiveTheBitsRecordedOnACard) {
  const std::vector<RecordedCase> cases = loadRecording(WEFT_RECORDING);
  ASSERT_FALSE(cases.empty());
  for (const RecordedCase& recorded : cases) {
    const ReferenceImage image{shapeOf(recorded), formatOf(recorded), recorded.size};
    std::vector<Bits> results(recorded.inputs.size());
    run(kernelFor(image, kernelOf(recorded)), {{results.size()}}, imageOf(recorded, image), samplerOf(recorded),
        recorded.inputs, results);
    if (!recorded.has("gradients")) {
      recorded.expectRecorded(results);
      continue;
    }
    // The level of detail may be two 256ths off, which moves a little weight between texels.
    for (size_t i = 0; i < results.size(); ++i)
      EXPECT_NEAR(std::bit_cast<float>(results[i][0]), std::bit_cast<float>(recorded.results[i][0]), 3.0 / 256)
          << recorded.heading << ": read " << i;
  }
}

TEST_F(ImitatedImages, NoCoordinateLeavesTheImage) {
  std::vector<Float4> at;
  for (const float wild : {NAN, -NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 3e9f, -3e9f, FLT_TRUE_MIN, -1e-10f})
    for (const Float4& coordinate :
         {Float4{wild, 0.5f, 0.5f}, {0.5f, wild, 0.5f}, {0.5f, 0.5f, wild}, {wild, wild, wild}})
      at.push_back(coordinate);
  ReferenceImage white = randomImage(CL_MEM_OBJECT_IMAGE3D, {CL_R, CL_UNORM_INT8}, {5, 4, 3});
  std::ranges::fill(white.bytes, 255);
  const Owned<cl_mem> memory = upload(white);
  for (const cl_addressing_mode mode : kAddressingModes) {
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      std::vector<Float4> results(at.size());
      run(kernelFor(white, R"(
            kernel void k(read_only IMAGE image, sampler_t sampler, global const float4* at, global float4* out) {
              out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)] * 1.5f);
            })",
                    "-cl-fast-relaxed-math"),
          {{at.size()}}, memory, makeSampler({true, {mode, mode, mode}, filter}), at, results);
      if (mode == CL_ADDRESS_CLAMP) continue;  // the border is not white
      for (const Float4& color : results) EXPECT_EQ(color[0], 1.0f) << "mode " << mode << ", filter " << filter;
    }
  }
}

}  // namespace
}  // namespace weft::test
