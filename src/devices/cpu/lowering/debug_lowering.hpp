#pragma once

#include "devices/cpu/lowering/pipeline.hpp"

namespace weft::cpu {

// Takes lowerKernel's place under WEFT_DEBUG, for a module with full debug information. Functions stay functions and
// variables stay in memory. The result runs one work-item, and asks the runtime for its ids and at each barrier.
llvm::Expected<LoweredKernel> lowerForDebugger(llvm::Module& module, const KernelInfo& kernel, const VariantKey& key,
                                               llvm::TargetMachine& target);

}  // namespace weft::cpu
