#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
}

namespace weft::cpu {

// Fully unrolls the loops with a constant count that are tiny, that the source asks for, or that index a private
// array, which can then live in registers. The rest stay rolled: code size is build time. Returns whether it did any.
bool unrollLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// Repeats a canonical loop's body `count` times, with a second loop for any turns that are left. Returns whether it
// did.
bool unrollBy(llvm::Loop& loop, unsigned count, llvm::FunctionAnalysisManager& analyses);

}  // namespace weft::cpu
