#include "compiler/analysis/lock_free.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/values.hpp"
#include "compiler/analysis/written_memory.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 8;
constexpr unsigned kMaxFollowedBlocks = 64;

// Whether, after the exchange has failed, the value is one that the loop has read from its address and not changed.
bool isFreshFor(const AtomicCmpXchgInst& exchange, Value* value, const Loop& loop, unsigned depth = 0) {
  auto* source = dyn_cast<Instruction>(bitsOf(value));
  if (!source || !loop.contains(source) || depth == kMaxDepth) return false;
  if (const auto* phi = dyn_cast<PHINode>(source))
    return all_of(phi->incoming_values(), [&](const Use& use) {
      return !loop.contains(phi->getIncomingBlock(use)) || isFreshFor(exchange, use, loop, depth + 1);
    });
  // C11's exchange replaces the expected value only if it fails.
  if (Value* afterFailure = nullptr;
      match(source, m_Select(m_ExtractValue<1>(m_Specific(&exchange)), m_Value(), m_Value(afterFailure))))
    return isFreshFor(exchange, afterFailure, loop, depth + 1);
  if (const auto* part = dyn_cast<ExtractValueInst>(source); part && part->getIndices().front() == 0)
    source = dyn_cast<AtomicCmpXchgInst>(source->getOperand(0));
  return isa_and_nonnull<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(source) &&
         isComputedAlike(accessedPointer(*source), exchange.getPointerOperand());
}

// Follows the code after a compare-and-swap, knowing only that it succeeded and that no other work-item runs. A loop
// that raises a maximum goes round once more, to see its own value.
class SuccessPath {
 public:
  SuccessPath(const Loop& loop, AtomicCmpXchgInst& exchange, unsigned& budget)
      : loop_(loop), exchange_(exchange), budget_(budget) {
    stored_ = valueOf(exchange.getNewValOperand());
    returned_ = valueOf(exchange.getCompareOperand());
  }

  bool leavesFrom(Instruction* next) {
    for (; !next->isTerminator(); next = next->getNextNode()) {
      if (next == &exchange_) {
        if (std::exchange(isRepeat_, true) || valueOf(exchange_.getNewValOperand()) != stored_) return false;
        returned_ = stored_;
      }
      const Bits result = evaluate(*next);
      known_[next] = result;
    }
    SmallVector<BasicBlock*, 2> targets(successors(next));
    if (auto* branch = dyn_cast<BranchInst>(next); branch && branch->isConditional())
      if (const auto* condition = dyn_cast<ConstantInt>(valueOf(branch->getCondition()).origin))
        targets = {branch->getSuccessor(condition->isZero())};
    return all_of(targets, [&](BasicBlock* target) {
      if (!loop_.contains(target)) return true;
      if (budget_ == 0) return false;
      --budget_;
      SuccessPath onward(*this);
      ++onward.blocksEntered_;
      for (PHINode& phi : target->phis())
        onward.known_[&phi] = valueOf(phi.getIncomingValueForBlock(next->getParent()));
      return onward.leavesFrom(&*target->getFirstNonPHIIt());
    });
  }

 private:
  // The result of one execution of `origin`. If the instruction runs again, its result counts as another value.
  struct Bits {
    Value* origin = nullptr;
    unsigned time = 0;
    bool operator==(const Bits&) const = default;
  };

  // An instruction that only computes from values outside the loop gives the same bits each time, and so does any other
  // that is computed alike.
  Bits valueOf(Value* value) const {
    value = bitsOf(value);
    if (!isRecomputed(value)) return known_.lookup_or(value, Bits{value});
    Value* written = bitsOf(exchange_.getNewValOperand());
    return {isComputedAlike(value, written) ? written : value};
  }

  bool isRecomputed(const Value* value) const {
    return isa<CastInst, BinaryOperator, UnaryOperator>(value) &&
           loop_.hasLoopInvariantOperands(cast<Instruction>(value));
  }

  Bits evaluate(Instruction& instruction) const {
    const Bits unknown{&instruction, blocksEntered_ + 1};
    if (auto* part = dyn_cast<ExtractValueInst>(&instruction); part && part->getOperand(0) == &exchange_) {
      if (part->getIndices().front() == 0) return returned_;
      return isRepeat_ ? unknown : Bits{ConstantInt::getTrue(part->getContext())};
    }
    if (auto* load = dyn_cast<LoadInst>(&instruction);
        load && isComputedAlike(load->getPointerOperand(), exchange_.getPointerOperand()))
      return stored_;
    // A value counts as equal to itself. If it is a NaN, the loop spins for ever whatever the other work-items do.
    if (auto* compare = dyn_cast<CmpInst>(&instruction);
        compare && valueOf(compare->getOperand(0)) == valueOf(compare->getOperand(1))) {
      const bool holds =
          compare->isFPPredicate() ? (compare->getPredicate() & CmpInst::FCMP_OEQ) != 0 : compare->isTrueWhenEqual();
      return {ConstantInt::getBool(compare->getType(), holds)};
    }
    if (instruction.mayReadOrWriteMemory() || isa<CallInst>(instruction)) return unknown;
    SmallVector<Value*> operands;
    for (Value* operand : instruction.operands()) {
      Value* origin = valueOf(operand).origin;
      operands.push_back(isa<Constant>(origin) && origin->getType() == operand->getType() ? origin : operand);
    }
    Value* simple = simplifyInstructionWithOperands(&instruction, operands, instruction.getDataLayout());
    return simple ? valueOf(simple) : unknown;
  }

  const Loop& loop_;
  AtomicCmpXchgInst& exchange_;
  unsigned& budget_;
  unsigned blocksEntered_ = 0;
  DenseMap<Value*, Bits> known_;
  Bits stored_;    // what the exchange left in memory
  Bits returned_;  // what it found there when it last ran
  bool isRepeat_ = false;
};

// Whether the value grows as `update`'s result does.
bool follows(Value* value, const AtomicRMWInst& update, const Loop& loop, function_ref<bool(const Value*)> isFixed,
             unsigned depth = 0) {
  if (value == &update || depth == kMaxDepth) return value == &update;
  const auto recurse = [&](Value* operand) { return follows(operand, update, loop, isFixed, depth + 1); };
  if (const auto* phi = dyn_cast<PHINode>(value))
    return loop.contains(phi) && all_of(phi->incoming_values(), [&](const Use& use) {
             return !loop.contains(phi->getIncomingBlock(use)) || recurse(use);
           });
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(value, m_ZExtOrSExt(m_Value(a))) || match(value, m_Trunc(m_Value(a)))) return recurse(a);
  if (!match(value, m_Add(m_Value(a), m_Value(b))) && !match(value, m_Mul(m_Value(a), m_Value(b))) &&
      !match(value, m_Shl(m_Value(a), m_Value(b))))
    return false;
  if (isFixed(a)) std::swap(a, b);
  return isFixed(b) && !(match(value, m_Mul(m_Value(), m_Value())) && match(b, m_NonPositive())) && recurse(a);
}

// Whether the update changes the counter: programs add zero to read one. An unknown amount counts as a change if the
// loop computes an address from the result.
bool movesCounter(const AtomicRMWInst& update, const Loop& loop) {
  if (isKnownNonZero(update.getValOperand(), update.getDataLayout())) return true;
  if (isa<Constant>(update.getValOperand())) return false;
  return leadsTo(update, loop, [](const Instruction& user) { return isa<GetElementPtrInst>(user); });
}

// Whether another atomic or volatile write in the loop may change the counter, as when a semaphore puts back a number
// that was too high.
bool isAlsoMovedBack(const AtomicRMWInst& update, const Loop& loop, AAResults& aliasing) {
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& other : *block)
      if (&other != &update && isa<AtomicRMWInst, AtomicCmpXchgInst, StoreInst>(other) &&
          (other.isAtomic() || other.isVolatile()) &&
          !aliasing.isNoAlias(MemoryLocation::get(&other), MemoryLocation::get(&update)))
        return true;
  return false;
}

// Whether `write` may give back what `update` took. A lock is released by a different atomic, by a volatile store, or
// by storing a constant.
bool mayUndo(const Instruction& write, const Instruction& update) {
  if (const auto* store = dyn_cast<StoreInst>(&write))
    return !store->isSimple() || isa<Constant>(store->getValueOperand());
  if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(write)) return isa<MemIntrinsic>(write);
  return !write.isSameOperationAs(&update) || write.getOperand(1) != update.getOperand(1);
}

}  // namespace

bool runsInEachIteration(const BasicBlock& block, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  return all_of(latches, [&](const BasicBlock* latch) { return dominators.dominates(&block, latch); });
}

bool retriesOnlyAfterLosing(const Loop& loop, AtomicCmpXchgInst& exchange, const DominatorTree& dominators) {
  unsigned budget = kMaxFollowedBlocks;
  return runsInEachIteration(*exchange.getParent(), loop, dominators) &&
         isFreshFor(exchange, exchange.getCompareOperand(), loop) &&
         SuccessPath(loop, exchange, budget).leavesFrom(exchange.getNextNode());
}

bool drawsTicketsUpToBound(const Loop& loop, AtomicRMWInst& update, const DominatorTree& dominators,
                           AAResults& aliasing, function_ref<bool(const Value*)> isFixed) {
  if (!is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update.getOperation()) ||
      !isFixed(update.getPointerOperand()) || !runsInEachIteration(*update.getParent(), loop, dominators) ||
      !movesCounter(update, loop) || isAlsoMovedBack(update, loop, aliasing))
    return false;
  const bool rises = (update.getOperation() == AtomicRMWInst::Add) != match(update.getValOperand(), m_Negative());
  const auto boundsTickets = [&](auto& self, Value* condition, bool staysIf, unsigned depth) -> bool {
    Value* a = nullptr;
    Value* b = nullptr;
    if (depth < kMaxDepth && (staysIf ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                                      : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))))
      return self(self, a, staysIf, depth + 1) || self(self, b, staysIf, depth + 1);
    CmpPredicate written;
    if (!match(condition, m_ICmp(written, m_Value(a), m_Value(b)))) return false;
    CmpInst::Predicate stays = staysIf ? CmpInst::Predicate(written) : CmpInst::getInversePredicate(written);
    if (isFixed(a)) {
      std::swap(a, b);
      stays = CmpInst::getSwappedPredicate(stays);
    }
    return !ICmpInst::isEquality(stays) && (ICmpInst::isLT(stays) || ICmpInst::isLE(stays)) == rises && isFixed(b) &&
           follows(a, update, loop, isFixed);
  };
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const BasicBlock* block) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    return branch && runsInEachIteration(*block, loop, dominators) &&
           boundsTickets(boundsTickets, branch->getCondition(), loop.contains(branch->getSuccessor(0)), 0);
  });
}

bool takesForGood(const Loop& loop, const Instruction& update, AAResults& aliasing) {
  const auto* counter = dyn_cast<AtomicRMWInst>(&update);
  if (counter ? !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, counter->getOperation()) ||
                    !movesCounter(*counter, loop)
              : !isa<AtomicCmpXchgInst>(update) || !isa<Constant>(update.getOperand(1)))
    return false;
  const MemoryLocation place = MemoryLocation::get(&update);
  return none_of(instructions(*update.getFunction()), [&](const Instruction& write) {
    return mayUndo(write, update) && isModSet(aliasing.getModRefInfo(&write, place)) &&
           isPotentiallyReachable(&update, &write);
  });
}

}  // namespace weft::compiler
