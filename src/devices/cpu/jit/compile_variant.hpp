#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "devices/cpu/common/variant_key.hpp"
#include "devices/cpu/frontend/program_contents.hpp"
#include "devices/cpu/jit/effort.hpp"
#include "devices/cpu/lowering/compiled_variant.hpp"

namespace weft::cpu {

// Lowers the kernel and generates its code, on the compiler thread. For the log, `timings` gets each stage's time.
// It starts at `effort`, and lowers that each time that the compile proves too costly.
llvm::Expected<CompiledVariant> compileVariant(const ProgramContents& program, const KernelInfo& kernel,
                                               const VariantKey& key, Effort& effort, std::string& timings);

}  // namespace weft::cpu
