#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
}

namespace weft::compiler {

// The instructions that a gather counts for, wherever code size is weighed.
inline constexpr uint64_t kGatherSize = 24;

// Fully unrolls the loops with a constant count that are tiny, that the source asks for, or that index a private
// array, which can then live in registers. The rest stay rolled: code size is build time. Returns whether it did any.
bool unrollLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// What becomes of the iterations that a whole number of repeats does not cover.
enum class Leftover : uint8_t { SecondLoop, ExitTests };

// Repeats a canonical loop's body `count` times. Returns whether it did.
bool unrollBy(llvm::Loop& loop, unsigned count, Leftover leftover, llvm::FunctionAnalysisManager& analyses);

}  // namespace weft::compiler
