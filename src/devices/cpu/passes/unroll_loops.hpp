#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::cpu {

// Fully unrolls the loops with a constant count that are tiny, that the source asks for, or that index a private
// array, which can then live in registers. The rest stay rolled: code size is build time. Returns whether it did any.
bool unrollLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace weft::cpu
