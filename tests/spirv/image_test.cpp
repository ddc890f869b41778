// The levels of a mipmapped image, which SPIR-V reaches in ways that OpenCL C does not.
#include <gmock/gmock.h>

#include "spirv/modules.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

// The body leaves a float in `%result`. Texel (x, y) of level n holds 100 n + 10 y + x, and level 0 is 8 by 4.
float resultOf(const std::string& body) {
  const Session session;
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc description{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4, .num_mip_levels = 3};
  const Owned<cl_mem> image(clCreateImage(session.context(), 0, &format, &description, nullptr, nullptr));
  for (size_t level = 0; level < 3; ++level) {
    const size_t origin[] = {0, 0, level};
    const size_t region[] = {size_t{8} >> level, size_t{4} >> level, 1};
    std::vector<float> texels;
    for (size_t y = 0; y < region[1]; ++y)
      for (size_t x = 0; x < region[0]; ++x) texels.push_back(static_cast<float>(100 * level + 10 * y + x));
    check(clEnqueueWriteImage(session.queue(), image.get(), CL_TRUE, origin, region, 0, 0, texels.data(), 0, nullptr,
                              nullptr));
  }
  std::vector<float> result(1);
  session.run(assemble(R"(
    OpCapability Addresses  OpCapability Kernel  OpCapability ImageBasic  OpCapability ImageMipmap
    OpCapability LiteralSampler
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %uint2 = OpTypeVector %uint 2  %float2 = OpTypeVector %float 2  %float4 = OpTypeVector %float 4
    %picture = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly  %sampler = OpTypeSampler
    %sampled = OpTypeSampledImage %picture  %global = OpTypePointer CrossWorkgroup %float
    %signature = OpTypeFunction %void %picture %global
    %c1 = OpConstant %uint 1  %c3 = OpConstant %uint 3  %at = OpConstantComposite %uint2 %c3 %c1
    %zero = OpConstant %float 0  %half = OpConstant %float 0.5  %two = OpConstant %float 2
    %centre = OpConstantComposite %float2 %half %half  %across = OpConstantComposite %float2 %half %zero
    %nearest = OpConstantSampler %sampler ClampToEdge 1 Nearest
    %k = OpFunction %void None %signature
    %image = OpFunctionParameter %picture  %out = OpFunctionParameter %global
    %entry = OpLabel
    %pair = OpSampledImage %sampled %image %nearest )" +
                       body + " OpStore %out %result  OpReturn  OpFunctionEnd"),
              {{1}}, image, result);
  return result[0];
}

float redOf(const std::string& read) {
  return resultOf("%color = " + read + " %result = OpCompositeExtract %float %color 0");
}

TEST(SpirvImages, AreReadAtALevel) {
  EXPECT_EQ(redOf("OpImageRead %float4 %image %at"), 13);
  EXPECT_EQ(redOf("OpImageRead %float4 %image %at Lod %c1"), 113);
  EXPECT_EQ(redOf("OpImageSampleExplicitLod %float4 %pair %centre Lod %zero"), 24);
  EXPECT_EQ(redOf("OpImageSampleExplicitLod %float4 %pair %centre Lod %two"), 201);
  EXPECT_EQ(redOf("OpImageSampleExplicitLod %float4 %pair %centre Grad %across %across"), 201);
}

TEST(SpirvImages, AnswerQueries) {
  const auto answerTo = [](const std::string& query) {
    return resultOf(query + " %result = OpConvertUToF %float %answer");
  };
  EXPECT_EQ(answerTo("%size = OpImageQuerySizeLod %uint2 %image %c1  %answer = OpCompositeExtract %uint %size 0"), 4);
  EXPECT_EQ(answerTo("%size = OpImageQuerySizeLod %uint2 %image %c3  %answer = OpCompositeExtract %uint %size 1"), 1);
  EXPECT_EQ(answerTo("%answer = OpImageQueryLevels %uint %image"), 3);
  EXPECT_EQ(answerTo("%answer = OpImageQueryFormat %uint %image"), 14);
}

}  // namespace
}  // namespace weft::test
