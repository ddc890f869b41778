// Proofs that a loop which looks at shared memory ends whether or not any other work-item runs.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class AAResults;
class AtomicCmpXchgInst;
class AtomicRMWInst;
class BasicBlock;
class DominatorTree;
class Instruction;
class Loop;
class Value;
}  // namespace llvm

namespace weft::compiler {

bool runsInEachIteration(const llvm::BasicBlock& block, const llvm::Loop& loop, const llvm::DominatorTree& dominators);

// Whether `exchange` expects what memory held last, and the loop ends once it has succeeded. Such a loop goes on only
// because another work-item got through.
bool retriesOnlyAfterLosing(const llvm::Loop& loop, llvm::AtomicCmpXchgInst& exchange,
                            const llvm::DominatorTree& dominators);

// Whether each iteration takes a new number from the counter that `update` moves, and the loop ends once the numbers
// pass a bound, as with a queue of work. `isFixed` tells the values that stay the same throughout the loop.
bool drawsTicketsUpToBound(const llvm::Loop& loop, llvm::AtomicRMWInst& update, const llvm::DominatorTree& dominators,
                           llvm::AAResults& aliasing, llvm::function_ref<bool(const llvm::Value*)> isFixed);

// Whether each `update` takes a number or a slot that nothing after the loop gives back, as when appending to a list or
// inserting into a hash table. Waiting could not get a work-item anything that it was refused.
bool takesForGood(const llvm::Loop& loop, const llvm::Instruction& update, llvm::AAResults& aliasing);

}  // namespace weft::compiler
