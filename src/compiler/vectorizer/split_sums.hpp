// A kernel that is tuned for a GPU's hundreds of registers keeps dozens of sums in one loop, as in a matrix product. On
// a CPU each would be loaded and stored in every iteration.
#pragma once

#include <llvm/IR/PassManager.h>

#include "compiler/target/vector_target.hpp"

namespace weft::compiler {

struct SplitLoop {
  unsigned sums;
  unsigned parts;
};

// A quick test, so that most kernels are spared the simplification of their branches, which splitSums needs.
bool maySplitSums(const llvm::Function& function, const VectorTarget& target, bool isEager);

// In widened code, makes such a loop write its factors to a buffer. Further loops then each add up as many of the sums
// as fit the registers, in the same order as before. With `isEager`, any loop with two sums is split.
llvm::SmallVector<SplitLoop> splitSums(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                                       const VectorTarget& target, bool isEager);

}  // namespace weft::compiler
