#include "compiler/vectorizer/barrier_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using Blocks = SmallSetVector<BasicBlock*, 8>;

// A loop's latches, by how many blocks with a barrier lie on the ways from its header to them.
using Latches = std::map<size_t, Blocks>;

Blocks blocksWithBarriers(Function& function) {
  Blocks blocks;
  for (CallInst* barrier : findMarkers(function, Marker::Barrier)) blocks.insert(barrier->getParent());
  for (CallInst* collective : findCollectives(function)) blocks.insert(collective->getParent());
  return blocks;
}

Latches rankLatches(const Loop& loop, const Blocks& barriers) {
  Latches latches;
  for (BasicBlock* latch : predecessors(loop.getHeader())) {
    if (!loop.contains(latch)) continue;
    Blocks passed;
    passed.insert(loop.getHeader());
    passed.insert(latch);
    for (size_t next = 1; next < passed.size(); ++next) passed.insert_range(predecessors(passed[next]));
    latches[count_if(passed, [&](BasicBlock* block) { return barriers.contains(block); })].insert(latch);
  }
  return latches;
}

// A module that was optimised before it came has its jumps back gathered in one block, which holds only phis.
void undoSharedLatches(Function& function, const Blocks& barriers) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<BasicBlock*> shared;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (BasicBlock* latch = loop->getLoopLatch(); latch && latch != loop->getHeader() && latch->getSingleSuccessor() &&
                                                  latch->getFirstNonPHIIt()->isTerminator() &&
                                                  any_of(barriers, [&](BasicBlock* block) {
                                                    return loop->contains(block) && !dominators.dominates(block, latch);
                                                  }))
      shared.push_back(latch);
  for (BasicBlock* latch : shared) TryToSimplifyUncondBranchFromEmptyBlock(latch);
}

// Makes a loop for each rank of latches, from the inside out. All edges to a header but its own latches move to a new
// header before it.
void nest(BasicBlock* header, const Latches& latches) {
  for (const Blocks& own : drop_end(make_second_range(latches))) {
    Blocks outer(from_range, predecessors(header));
    outer.set_subtract(own);
    header = SplitBlockPredecessors(header, outer.getArrayRef(), ".outer");
  }
}

}  // namespace

bool jumpsIntoBarrierLoop(Function& function) {
  const Blocks barriers = blocksWithBarriers(function);
  if (barriers.empty()) return false;
  CycleInfo cycles;
  cycles.compute(function);
  for (const BasicBlock* block : barriers)
    for (const Cycle* cycle = cycles.getCycle(block); cycle; cycle = cycle->getParentCycle())
      if (!cycle->isReducible()) return true;
  return false;
}

void nestLoopsByBarriers(Function& function) {
  const Blocks barriers = blocksWithBarriers(function);
  if (barriers.empty()) return;
  // With collectives the latches stay shared, as undoing that would change which lanes meet at one.
  if (findCollectives(function).empty()) undoSharedLatches(function, barriers);
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<BasicBlock*, Latches>, 0> ranked;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (loop->getNumBackEdges() > 1) ranked.emplace_back(loop->getHeader(), rankLatches(*loop, barriers));
  for (const auto& [header, latches] : ranked) nest(header, latches);
}

}  // namespace weft::compiler
