#include "devices/cpu/vectorizer/vector_target.hpp"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "devices/cpu/common/variant_key.hpp"

namespace weft::cpu {
namespace {

// These have AVX-512, and still scalar loads beat their gathers. Zen 4 runs a gather from microcode, and so do the
// Intel CPUs once they are patched against Gather Data Sampling.
constexpr llvm::StringLiteral kSlowAtGathers[] = {"znver4",         "skylake-avx512", "cascadelake", "cooperlake",
                                                  "icelake-client", "icelake-server", "tigerlake",   "rocketlake"};

}  // namespace

VectorTarget vectorTargetOf(const VariantKey& key, const llvm::TargetMachine& machine) {
  const auto has = [&](llvm::StringRef feature) { return machine.getMCSubtargetInfo()->checkFeatures(feature); };
  return {.width = key.width,
          .laneDimension = key.laneDimension,
          .offsetBits = key.offsetBits,
          .slack = key.slack,
          .hasMaskRegisters = has("+avx512bw,+avx512vl"),
          .hasMaskedMoves = has("+avx"),
          .hasPermutes = has("+avx2"),
          .hasFastGathers = has("+avx512vl") && !llvm::is_contained(kSlowAtGathers, machine.getTargetCPU())};
}

}  // namespace weft::cpu
