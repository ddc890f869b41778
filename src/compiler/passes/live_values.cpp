#include "compiler/passes/live_values.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/memory_model.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A kept value costs a store and a load. Scalar operations often fold into an address or leave the inner loop.
constexpr unsigned kMaxRecomputeCost = 12;
constexpr unsigned kVectorCost = 3;
// Each search may cover the function. In a larger one, cheap values are computed again whether they cross or not.
constexpr size_t kMaxSearchedBlocks = 4096;

bool isPure(const Instruction& instruction) {
  if (isLaunchConstant(instruction)) return true;
  return !isa<PHINode>(instruction) && !instruction.mayReadOrWriteMemory() &&
         isSafeToSpeculativelyExecute(&instruction);
}

class Liveness {
 public:
  Liveness(BasicBlock& prologue, ArrayRef<BasicBlock*> resumeBlocks) : prologue_(prologue) {
    for (const auto [index, block] : enumerate(resumeBlocks)) barrierBefore_[block] = index;
  }

  SmallVector<LiveValue> run() {
    SmallVector<Instruction*> values;
    for (BasicBlock* block : ReversePostOrderTraversal(prologue_.getParent()))
      if (block != &prologue_)
        for (Instruction& instruction : *block) {
          recordCost(instruction);
          if (any_of(instruction.uses(), [&](const Use& use) { return blockOfUse(use) != block; }))
            values.push_back(&instruction);
        }

    const bool isHuge = prologue_.getParent()->size() > kMaxSearchedBlocks;
    SmallVector<LiveValue> kept;
    for (Instruction* value : values) {
      if (value->getParent() == &prologue_) continue;
      if (isHuge && costs_.contains(value)) {
        recomputeAtUses(*value);
        continue;
      }
      LiveValue live{value, barriersCrossed(*value)};
      if (live.barriers.empty()) continue;
      if (costs_.contains(value))
        recomputeAtUses(*value);
      else
        kept.push_back(std::move(live));
    }
    return kept;
  }

 private:
  // Records what it costs to compute the value again: zero if the launch fixes it, and no entry if it is too costly.
  void recordCost(Instruction& instruction) {
    if (markerOf(instruction) == Marker::Gang) costs_[&instruction] = 1;
    if (isa<CallInst>(instruction) && cast<CallInst>(instruction).getIntrinsicID() == 0) return;
    if (!isPure(instruction)) return;
    unsigned cost = 0;
    for (Value* operand : instruction.operands()) {
      auto* source = dyn_cast<Instruction>(operand);
      if (!source || source->getParent() == &prologue_) continue;
      const auto known = costs_.find(source);
      if (known == costs_.end()) return;
      cost += known->second;
    }
    const bool isFree = isa<InsertElementInst, ZExtInst, FreezeInst>(instruction);
    if (cost != 0 && !isFree) cost += instruction.getType()->isVectorTy() ? kVectorCost : 1;
    if (cost <= kMaxRecomputeCost) costs_[&instruction] = cost;
  }

  SmallVector<unsigned, 2> barriersCrossed(Instruction& value) const {
    SmallVector<unsigned, 2> barriers;
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    SmallVector<BasicBlock*> pending(map_range(value.uses(), blockOfUse));
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (const auto barrier = barrierBefore_.find(block); barrier != barrierBefore_.end())
        barriers.push_back(barrier->second);
      append_range(pending, predecessors(block));
    }
    return barriers;
  }

  void recomputeAtUses(Instruction& value) {
    if (costs_.lookup(&value) == 0) return hoist(value);
    // Each block gets one copy, as a phi may name a block twice and must then get the same value.
    SmallDenseMap<BasicBlock*, Value*> copies{{value.getParent(), &value}};
    for (Use* use : SmallVector<Use*>(make_pointer_range(value.uses()))) {
      BasicBlock* block = blockOfUse(*use);
      Value*& copy = copies[block];
      if (!copy) copy = copyInto(*block, block->getFirstInsertionPt(), &value);
      use->set(copy);
    }
  }

  void hoist(Instruction& value) {
    if (value.getParent() == &prologue_) return;
    for (Value* operand : value.operands())
      if (auto* source = dyn_cast<Instruction>(operand)) hoist(*source);
    value.moveBefore(prologue_.getTerminator()->getIterator());
  }

  // Operands may already be copies, which have no cost on record and are copied in their turn.
  Value* copyInto(BasicBlock& block, BasicBlock::iterator position, Value* value) {
    auto* original = dyn_cast<Instruction>(value);
    if (!original || original->getParent() == &prologue_) return value;
    if (const auto cost = costs_.find(original); cost != costs_.end() && cost->second == 0) {
      hoist(*original);
      return original;
    }
    Instruction* copy = original->clone();
    for (Use& operand : copy->operands()) operand.set(copyInto(block, position, operand));
    copy->insertInto(&block, position);
    return copy;
  }

  BasicBlock& prologue_;
  DenseMap<BasicBlock*, unsigned> barrierBefore_;
  DenseMap<Instruction*, unsigned> costs_;
};

}  // namespace

SmallVector<LiveValue> findValuesToKeep(BasicBlock& prologue, ArrayRef<BasicBlock*> resumeBlocks) {
  if (resumeBlocks.empty()) return {};
  return Liveness(prologue, resumeBlocks).run();
}

}  // namespace weft::compiler
