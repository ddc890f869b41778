#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "devices/cpu/frontend/program_contents.hpp"
#include "devices/cpu/passes/pipeline.hpp"
#include "devices/cpu/variant_key.hpp"

namespace weft::cpu {

struct CompiledVariant {
  LoweredKernel lowered;
  std::string object;
};

// Lowers the kernel and generates its code, on the compiler thread. For the log, `timings` gets each stage's time.
llvm::Expected<CompiledVariant> compileVariant(const CompiledUnits& program, const KernelInfo& kernel,
                                               const VariantKey& key, std::string& timings);

}  // namespace weft::cpu
