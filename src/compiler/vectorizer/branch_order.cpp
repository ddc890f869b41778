#include "compiler/vectorizer/branch_order.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {
namespace {

using namespace llvm;

// The fewest blocks that make a side long. The masks of fewer fit the registers in any order.
constexpr unsigned kMinLongSide = 16;

}  // namespace

void runShortSidesFirst(Function& function) {
  if (function.size() < kMinLongSide) return;
  const DominatorTree dominators(function);
  DenseMap<const BasicBlock*, unsigned> dominated;
  for (const DomTreeNode* node : post_order(dominators.getRootNode())) {
    BasicBlock* block = node->getBlock();
    const unsigned count = ++dominated[block];
    if (node->getIDom()) dominated[node->getIDom()->getBlock()] += count;

    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const auto isOwn = [](const BasicBlock* side) { return side->getSinglePredecessor() != nullptr; };
    if (!branch || !branch->isConditional() || !all_of(successors(block), isOwn)) continue;
    if (dominated.lookup(branch->getSuccessor(1)) < kMinLongSide + 2 * dominated.lookup(branch->getSuccessor(0)))
      continue;
    branch->setCondition(IRBuilder<>(branch).CreateNot(branch->getCondition()));
    branch->swapSuccessors();
  }
}

}  // namespace weft::compiler
