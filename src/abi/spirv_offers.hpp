// What the device reports of SPIR-V. The reader holds modules to the same lists.
#pragma once

#include <array>
#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

namespace weft {

// Those of 1.0 and up.
inline constexpr uint32_t kSpirvMinorVersions = 5;

inline constexpr std::array kSpirvInstructionSets{"OpenCL.std", "OpenCL.DebugInfo.100"};

inline constexpr std::array kSpirvExtensions{"SPV_KHR_bit_instructions",
                                             "SPV_KHR_expect_assume",
                                             "SPV_KHR_integer_dot_product",
                                             "SPV_KHR_linkonce_odr",
                                             "SPV_KHR_no_integer_wrap_decoration",
                                             "SPV_KHR_non_semantic_info",
                                             "SPV_KHR_subgroup_rotate",
                                             "SPV_KHR_uniform_group_instructions",
                                             "SPV_EXT_shader_atomic_float_add",
                                             "SPV_EXT_shader_atomic_float16_add",
                                             "SPV_EXT_shader_atomic_float_min_max",
                                             "SPV_INTEL_subgroups"};

inline constexpr auto kSpirvCapabilities = [] {
  using enum spv::Capability;
  return std::array{
      // Types and memory
      Addresses, Kernel, Linkage, GenericPointer, Vector16, Int8, Int16, Int64, Float16Buffer, Float16, Float64,
      // Images
      ImageBasic, ImageReadWrite, ImageMipmap, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer,
      // Atomics
      Int64Atomics, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat16MinMaxEXT,
      AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
      // Groups
      Groups, SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
      GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformRotateKHR,
      GroupUniformArithmeticKHR, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL,
      // Arithmetic and hints
      BitInstructions, DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
      ExpectAssumeKHR};
}();

}  // namespace weft
