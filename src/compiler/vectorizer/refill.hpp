// A gang goes round a divergent loop until its last lane is done. Where work-items take very different numbers of
// iterations, as random walks do, a lane that is done should start on the next work-item of the row instead.
#pragma once

#include <llvm/IR/PassManager.h>

#include "abi/variant_key.hpp"
#include "compiler/target/vector_target.hpp"

namespace llvm {
class Loop;
}

namespace weft::compiler {

struct RefillEstimate {
  llvm::Loop* loop = nullptr;  // null if no loop's lanes can be refilled
  bool endsAtRandom = false;
  // For one work-item.
  double cyclesWaiting = 0;
  double cyclesRefilled = 0;
};

// For the function's costliest divergent loop. Loops must be in simplified form.
RefillEstimate estimateRefill(llvm::Function& entry, llvm::FunctionAnalysisManager& analyses,
                              const VectorTarget& target);

// Makes the whole function one loop, in which a lane starts a work-item, runs an iteration of `loop`, or ends one.
// A single gang then runs a whole row of the box.
void refillLanes(llvm::Loop& loop, const VariantKey& key, unsigned width);

}  // namespace weft::compiler
