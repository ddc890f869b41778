#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "devices/cpu/frontend/program_contents.hpp"
#include "devices/cpu/jit/effort.hpp"
#include "devices/cpu/passes/pipeline.hpp"
#include "devices/cpu/variant_key.hpp"

namespace weft::cpu {

// A line of the source whose loads or stores are not contiguous across a vector's work-items.
struct ScatteredLine {
  std::string file;
  uint32_t line = 0;
  bool stores = false;

  auto operator<=>(const ScatteredLine&) const = default;
};

struct CompiledVariant {
  LoweredKernel lowered;
  std::string object;
  uint64_t stackBytes = 0;               // at most
  std::vector<ScatteredLine> scattered;  // only while profiling
};

// Lowers the kernel and generates its code, on the compiler thread. For the log, `timings` gets each stage's time.
// It starts at `effort`, and lowers that each time that the compile proves too costly.
llvm::Expected<CompiledVariant> compileVariant(const ProgramContents& program, const KernelInfo& kernel,
                                               const VariantKey& key, Effort& effort, std::string& timings);

}  // namespace weft::cpu
