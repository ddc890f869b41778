// A SPIR-V module, read in this process. Each sample declares one of Intel's capabilities, so that damage reaches the
// reader and is not stopped by the validator.

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "abi/spirv_module.hpp"
#include "compiler/spirv/read_spirv.hpp"
#include "fuzz/support.hpp"
#include "fuzz/target.hpp"
#include "spirv/modules.hpp"

namespace weft::fuzz {
namespace {

std::string unvalidated(std::string module) {
  constexpr uint32_t kCapability[] = {0x20011, 6146};
  return module.insert(SpirvModule::kHeaderWords * sizeof(uint32_t), reinterpret_cast<const char*>(kCapability),
                       sizeof kCapability);
}

constexpr const char* kSource = R"(
  typedef struct { int count; float3 weights; } Item;
  constant int table[] = {3, 1, 4};
  kernel void k(global float4* out, local int* near, Item item, read_only image2d_t from, write_only image3d_t to) {
    const sampler_t sampler = CLK_FILTER_LINEAR;
    int i = get_global_id(0), exponent;
    for (int n = 0; n < item.count; ++n) switch (n) {
      case 1: atomic_fetch_add((local atomic_int*)near, table[i % 3]); break;
      case 7: out[i].xz = vload2(n, (global float*)out) * frexp(item.weights.y, &exponent);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    write_imagef(to, (int4)(i), read_imagef(from, sampler, out[i].yx) + work_group_reduce_add(convert_int_sat_rtp(out[i].w)));
  })";

constexpr const char* kDescribed = R"(
  OpCapability Addresses  OpCapability Kernel
  %debug = OpExtInstImport "OpenCL.DebugInfo.100"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  %path = OpString "k.cpp"  %name = OpString "n"
  %void = OpTypeVoid  %uint = OpTypeInt 32 0  %slot = OpTypePointer Function %uint  %signature = OpTypeFunction %void
  %c32 = OpConstant %uint 32
  %file = OpExtInst %void %debug DebugSource %path
  %unit = OpExtInst %void %debug DebugCompilationUnit 1 5 %file OpenCL_C
  %int = OpExtInst %void %debug DebugTypeBasic %name %c32 Signed
  %row = OpExtInst %void %debug DebugTypeArray %int %c32
  %item = OpExtInst %void %debug DebugTypeComposite %name Structure %file 1 1 %unit %name %c32 FlagIsPublic %member
  %member = OpExtInst %void %debug DebugTypeMember %name %row %file 1 1 %item %c32 %c32 FlagIsPublic
  %type = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %void
  %function = OpExtInst %void %debug DebugFunction %name %type %file 1 1 %unit %name FlagIsPublic 1 %k
  %block = OpExtInst %void %debug DebugLexicalBlock %file 2 1 %function
  %call = OpExtInst %void %debug DebugInlinedAt 3 %function
  %variable = OpExtInst %void %debug DebugLocalVariable %name %item %file 2 1 %block FlagIsLocal
  %plain = OpExtInst %void %debug DebugExpression
  %k = OpFunction %void None %signature
  %entry = OpLabel
  %n = OpVariable %slot Function
  %scope = OpExtInst %void %debug DebugScope %block %call
  OpLine %path 2 3
  %declare = OpExtInst %void %debug DebugDeclare %variable %n %plain
  OpStore %n %c32
  OpReturn
  OpFunctionEnd)";

}  // namespace

std::vector<Sample> samples() {
  const std::string described = unvalidated(test::assemble(kDescribed));
  return {{"unoptimized", true, unvalidated(test::compileToSpirv(kSource, "-cl-std=CL2.0 -O0"))},
          {"optimized", true, unvalidated(test::compileToSpirv(kSource, "-cl-std=CL2.0 -O2"))},
          {"described", true, described},
          {"cut-short", false, described.substr(0, described.size() - 4)}};
}

bool accepts(std::string_view input) {
  llvm::LLVMContext context;
  try {
    const compiler::SpirvUnit unit = compiler::readSpirv(input, {.describesVariables = true}, context);
    require(!llvm::verifyModule(*unit.module), "a module that is taken gives valid IR");
    return true;
  } catch (const InvalidSpirv& problem) {
    require(*problem.what() != '\0', "a refusal has a reason");
    return false;
  }
}

}  // namespace weft::fuzz
