// What a kernel's code shows about which work-items run an instruction, and which addresses they use. The built-ins
// must not be inlined yet.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstrTypes.h>

#include "compiler/analysis/values.hpp"

namespace llvm {
class DominatorTree;
}

namespace weft::compiler {

struct Comparison {
  llvm::CmpInst::Predicate relation;
  llvm::Value* left;  // both without casts
  llvm::Value* right;
};

// The comparisons that hold whenever the block runs, each with its operands in both orders.
llvm::SmallVector<Comparison> comparisonsAt(const llvm::BasicBlock& block, const llvm::DominatorTree& dominators);

// The test, such as `lane == 0`, that leaves the block to one work-item of a warp.
std::optional<Comparison> leaderAt(const llvm::BasicBlock& block, const llvm::DominatorTree& dominators);
// Whether both blocks are left to the same work-item.
bool haveOneLeader(const llvm::BasicBlock& one, const llvm::BasicBlock& other, const llvm::DominatorTree& dominators);

// Whether an address or an index follows the work-item's id, so that no other work-item of its warp ever has it.
bool isOwn(const llvm::Value* value, unsigned depth = 0);

}  // namespace weft::compiler
