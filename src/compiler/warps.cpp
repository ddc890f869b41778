#include "compiler/warps.hpp"

#include <llvm/IR/Module.h>

#include "abi/device_limits.hpp"
#include "compiler/analysis/stepping.hpp"
#include "compiler/analysis/warp_spins.hpp"
#include "compiler/passes/load_kernel.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/target/code_generator.hpp"

namespace weft::compiler {
namespace {

// A larger kernel would take long to inline, and runs as plain code anyway.
constexpr uint64_t kMaxProbedInstructions = 1 << 19;

// Calls `ask` with a compilation of a fresh copy of the kernel.
template <class Question>
auto probe(const VariantRequest& request, Question ask) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  require(loadKernel(request.bitcode, request.kernel.name, context).moveInto(module));
  Compilation compilation(*module, request, targetMachineFor(request.cpu, /*optimize=*/true));
  return ask(compilation);
}

Stepping steppingOf(const VariantRequest& request) {
  if (request.kernel.instructions > kMaxProbedInstructions) return {.inLocal = request.kernel.sharesWithinGroup};
  const auto [stepping, maySpin] = probe(request, [](Compilation& compilation) {
    inlineOwnFunctions(compilation);
    const Stepping found = findStepping(*compilation.entry);
    return std::pair(found, found.any() && maySpinWithinWarp(*compilation.entry));
  });
  // A kernel that spins cannot run in step. Both tests must suspect a spin, as each rules out loops that the other
  // cannot.
  return maySpin && probe(request, waitsWithinGroup) ? Stepping() : stepping;
}

}  // namespace

void chooseKernelsInWarps(const ProgramRequest& request, CompiledUnits& program) {
  program.warps = request.warps;
  if (request.warps == Warps::None) return;
  for (KernelInfo& kernel : program.kernels) {
    kernel.stepping = steppingOf({.bitcode = program.shards[kernel.shard],
                                  .kernel = kernel,
                                  .key = {.subGroupSize = kWarpSize},
                                  .cpu = request.cpu});
    if (kernel.stepping.any() || request.warps == Warps::Everywhere)
      kernel.sharesWithinGroup = kernel.observesGroups = kernel.hasCollectives = true;
  }
}

}  // namespace weft::compiler
