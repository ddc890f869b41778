// Proofs that a loop which looks at shared memory ends whether or not any other work-item runs.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class AAResults;
class AtomicCmpXchgInst;
class AtomicRMWInst;
class BasicBlock;
class DominatorTree;
class Loop;
class Value;
}  // namespace llvm

namespace weft::cpu {

bool runsInEachIteration(const llvm::BasicBlock& block, const llvm::Loop& loop, const llvm::DominatorTree& dominators);

// Whether the loop repeats only after `exchange` has failed, and then expects what memory held last. Such a loop goes
// round again only because another work-item got through.
bool retriesOnlyAfterLosing(const llvm::Loop& loop, llvm::AtomicCmpXchgInst& exchange,
                            const llvm::DominatorTree& dominators);

// Whether each iteration takes a new number from the counter that `update` moves, and the loop ends once the numbers
// pass a bound, as with a queue of work. `isFixed` tells the values that stay the same throughout the loop.
bool drawsTicketsUpToBound(const llvm::Loop& loop, llvm::AtomicRMWInst& update, const llvm::DominatorTree& dominators,
                           llvm::AAResults& aliasing, llvm::function_ref<bool(const llvm::Value*)> isFixed);

}  // namespace weft::cpu
