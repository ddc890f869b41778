#include "compiler/vectorizer/branch_spread.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>

#include <cmath>

#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Neighbouring work-items often agree, so with fewer alternatives than this vectors are the better bet.
constexpr unsigned kMinAlternatives = 32;
// Under a mask, loads and merged values about double the work of small blocks.
constexpr double kMinBusyLanes = 2;
constexpr double kIterationsPerLoop = 8;
// Splitting a gang in two takes two masks and their tests. A switch is a binary search that does so at each level.
constexpr double kSplitSize = 4;

// Estimates what share of a gang's lanes runs each block. A divergent branch is taken to divide its lanes in proportion
// to the code on either side, so an early exit costs few lanes and all the cases of an else-if chain are as likely.
class Shares {
 public:
  Shares(Function& function, const DominatorTree& dominators, const LoopInfo& loops, const ShapeAnalysis& shapes)
      : dominators_(dominators), postDominators_(function), loops_(loops) {
    for (const DomTreeNode* node : post_order(dominators.getRootNode())) {
      const double size = dominatedSize_[node->getBlock()] += static_cast<double>(node->getBlock()->size());
      if (node->getIDom()) dominatedSize_[node->getIDom()->getBlock()] += size;
    }
    DenseMap<const BasicBlock*, double> arrivals;
    for (const BasicBlock* block : ReversePostOrderTraversal(&function)) {
      const double share = block->isEntryBlock() ? 1 : settle(*block, arrivals.lookup(block));
      shares_[block] = share;
      const SmallVector<double, 2> weights = weighSuccessors(*block);
      const bool divides = !shapes.isUniform(block->getTerminator());
      const double total = sum_of(weights);
      for (const auto [successor, weight] : zip_equal(successors(block), weights))
        arrivals[successor] += divides ? share * weight / total : share;
    }
  }

  double of(const BasicBlock& block) const { return shares_.lookup(&block); }

 private:
  // All the lanes that enter a loop leave it, and a block has no more lanes than its dominator.
  double settle(const BasicBlock& block, double arrived) const {
    const BasicBlock* parent = dominators_.getNode(&block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_.getLoopFor(parent); loop && !loop->contains(&block); loop = loop->getParentLoop())
      left = loop;
    return left ? of(*left->getHeader()) : std::min(arrived, of(*parent));
  }

  SmallVector<double, 2> weighSuccessors(const BasicBlock& block) const {
    const Loop* loop = loops_.getLoopFor(&block);
    SmallVector<double, 2> weights;
    for (const BasicBlock* successor : successors(&block)) {
      const bool skipsCode = postDominators_.dominates(successor, &block) ||
                             (loop && (successor == loop->getHeader() || !loop->contains(successor)));
      weights.push_back(skipsCode ? 1 : dominatedSize_.lookup(successor));
    }
    // A block that has other predecessors may be where both sides meet, with all the rest of the function after it.
    const double least = weights.empty() ? 0 : *min_element(weights);
    for (auto [successor, weight] : zip_equal(successors(&block), weights))
      if (!successor->getUniquePredecessor()) weight = least;
    return weights;
  }

  const DominatorTree& dominators_;
  const PostDominatorTree postDominators_;
  const LoopInfo& loops_;
  DenseMap<const BasicBlock*, double> dominatedSize_;
  DenseMap<const BasicBlock*, double> shares_;
};

}  // namespace

bool branchesScatterLanes(Function& function) {
  if (function.size() < kMinAlternatives) return false;
  // The answer must be the same at every width, so it is for a typical one.
  const VectorTarget target;
  const double width = target.width;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto shapes = ShapeAnalysis::estimate(function, target);
  const Shares shares(function, dominators, loops, shapes);

  double scatteredSize = 0;
  double scalarWork = 0;  // in instructions for a gang's work-items
  double vectorWork = 0;
  for (const BasicBlock& block : function) {
    const double share = shares.of(block);
    const auto size = static_cast<double>(block.size());
    const double runs = std::pow(kIterationsPerLoop, loops.getLoopDepth(&block));
    const double chanceOfAnyLane = 1 - std::pow(1 - share, width);
    if (share * kMinAlternatives < 1) scatteredSize += size;
    scalarWork += runs * size * share * width;
    vectorWork += runs * size * chanceOfAnyLane;
    if (succ_size(&block) > 1 && !shapes.isUniform(block.getTerminator())) {
      const double ways = block.getTerminator()->getNumSuccessors();
      vectorWork += runs * chanceOfAnyLane * std::min(ways - 1, width * std::log2(ways)) * kSplitSize;
    }
  }
  return 2 * scatteredSize > function.getInstructionCount() && scalarWork < kMinBusyLanes * vectorWork;
}

}  // namespace weft::compiler
