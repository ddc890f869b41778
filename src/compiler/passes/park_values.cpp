#include "compiler/passes/park_values.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A phi reads its operand at the end of the block that it comes from.
Instruction* placeOf(const Use& use) {
  return isa<PHINode>(use.getUser()) ? blockOfUse(use)->getTerminator() : cast<Instruction>(use.getUser());
}

// A phi that names one block twice must get one value for both.
void loadAtUses(Value& value, AllocaInst& slot, const StoreInst* except) {
  SmallDenseMap<Instruction*, Value*> loads;
  for (Use& use : make_early_inc_range(value.uses())) {
    if (use.getUser() == except) continue;
    Value*& load = loads[placeOf(use)];
    if (!load) load = IRBuilder<>(placeOf(use)).CreateLoad(value.getType(), &slot);
    use = load;
  }
}

}  // namespace

void parkCarriedValues(Function& function) {
  const SmallVector<CallInst*> barriers = findMarkers(function, Marker::Barrier);
  if (barriers.empty()) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallSetVector<Loop*, 4> withBarriers;
  for (const CallInst* barrier : barriers)
    if (Loop* loop = loops.getLoopFor(barrier->getParent()); loop && loop->getLoopLatch() && loop->getLoopPredecessor())
      withBarriers.insert(loop);

  for (const Loop* loop : withBarriers)
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      if (!phi.getType()->isVectorTy() || phi.getType()->isIntOrIntVectorTy(1) || !phi.hasOneUse() || !next ||
          phi.getNumIncomingValues() != 2 || next->getParent() == loop->getHeader() ||
          loops.getLoopFor(next->getParent()) != loop)
        continue;
      // The old value is then dead wherever the new one is alive, so they can share a place.
      const Instruction* reader = placeOf(*phi.use_begin());
      if (loops.getLoopFor(reader->getParent()) != loop || (reader != next && !dominators.dominates(reader, next)))
        continue;

      IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
      AllocaInst* slot = builder.CreateAlloca(phi.getType());
      builder.SetInsertPoint(loop->getLoopPredecessor()->getTerminator());
      builder.CreateStore(phi.getIncomingValueForBlock(loop->getLoopPredecessor()), slot);
      loadAtUses(phi, *slot, nullptr);
      phi.eraseFromParent();
      builder.SetInsertPoint(*next->getInsertionPointAfterDef());
      loadAtUses(*next, *slot, builder.CreateStore(next, slot));
    }
}

}  // namespace weft::compiler
