#include "compiler/passes/retry_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/analysis/lock_free.hpp"
#include "compiler/analysis/values.hpp"
#include "compiler/analysis/written_memory.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// Keeps the time for each loop short. A value with more users than this counts as used.
constexpr size_t kMaxFollowedUsers = 64;

// What a loop does to memory: `old = old <operation> operand`.
struct Update {
  AtomicRMWInst::BinOp operation;
  Value* operand;
  Value* factor = nullptr;  // of the operand, where Clang has contracted a product into the sum
};

std::optional<AtomicRMWInst::BinOp> atomicFormOf(const Instruction& arithmetic) {
  using enum AtomicRMWInst::BinOp;
  if (const auto* call = dyn_cast<IntrinsicInst>(&arithmetic)) {
    switch (call->getIntrinsicID()) {
      case Intrinsic::smin: return Min;
      case Intrinsic::smax: return Max;
      case Intrinsic::umin: return UMin;
      case Intrinsic::umax: return UMax;
      default: return std::nullopt;
    }
  }
  switch (arithmetic.getOpcode()) {
    case Instruction::FAdd: return FAdd;
    case Instruction::FSub: return FSub;
    case Instruction::Add: return Add;
    case Instruction::Sub: return Sub;
    case Instruction::And: return And;
    case Instruction::Or: return Or;
    case Instruction::Xor: return Xor;
    default: return std::nullopt;
  }
}

// How one instruction makes `next` from `old`.
std::optional<Update> stepBetween(Value* old, Value* next) {
  auto* arithmetic = dyn_cast<Instruction>(bitsOf(next));
  if (!arithmetic || arithmetic->getType()->isVectorTy()) return std::nullopt;
  const auto isOld = [&](unsigned index) { return bitsOf(arithmetic->getOperand(index)) == bitsOf(old); };
  if (match(arithmetic, m_Intrinsic<Intrinsic::fmuladd>()) && isOld(2))
    return Update{AtomicRMWInst::FAdd, arithmetic->getOperand(0), arithmetic->getOperand(1)};
  const std::optional<AtomicRMWInst::BinOp> operation = atomicFormOf(*arithmetic);
  if (!operation) return std::nullopt;
  if (isOld(0)) return Update{*operation, arithmetic->getOperand(1)};
  if (isOld(1) && arithmetic->isCommutative()) return Update{*operation, arithmetic->getOperand(0)};
  return std::nullopt;
}

// Whether the value leads to an effect, a branch, or one of `needed`, other than through the users in `ignored`.
bool isUsed(const Instruction& value, ArrayRef<const Value*> needed = {},
            function_ref<bool(const Instruction*)> ignored = nullptr) {
  SmallSetVector<const User*, 8> users(from_range, value.users());
  for (size_t next = 0; next < users.size(); ++next) {
    const auto* user = cast<Instruction>(users[next]);
    if (ignored && ignored(user)) continue;
    if (next >= kMaxFollowedUsers || user->mayHaveSideEffects() || user->isTerminator() || is_contained(needed, user))
      return true;
    users.insert_range(user->users());
  }
  return false;
}

// A load, or an atomic that programs use as one.
bool onlyReads(const Instruction& access) {
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (!update) return isa<LoadInst>(access);
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation()) &&
         match(update->getValOperand(), m_Zero());
}

// A loop that is one cycle of blocks with one way out, and whose only effects are atomics on one address.
class RetryLoop {
 public:
  RetryLoop(Loop& loop, const DominatorTree& dominators) : loop_(loop), dominators_(dominators) {}

  // Returns the update if the loop does nothing else.
  std::optional<Update> recognize() {
    if (!findExit() || !findWrites()) return std::nullopt;
    findChangingValues();
    if (changes(address())) return std::nullopt;
    const std::optional<Update> update = writes_.size() == 2 ? asExchanges() : asCompareAndSwap();
    return update && !usesWhatItSaw(*update) ? update : std::nullopt;
  }

  // What is left of the loop runs once, and computes the address and the operand where it did before.
  void replaceBy(Update update) {
    IRBuilder<> builder(writes_.back());
    if (update.factor) update.operand = builder.CreateFMul(update.operand, update.factor);
    if (update.operation == AtomicRMWInst::FSub) update = {AtomicRMWInst::FAdd, builder.CreateFNeg(update.operand)};
    builder.CreateAtomicRMW(update.operation, address(), update.operand, MaybeAlign(),
                            AtomicOrdering::SequentiallyConsistent);
    const SmallVector<Instruction*> guesses = firstReads();
    exit_->setCondition(builder.getInt1(!staysIfTrue()));
    for (Instruction* value : changing_) value->replaceAllUsesWith(Constant::getNullValue(value->getType()));
    for (Instruction* value : changing_) value->eraseFromParent();
    for (Instruction* guess : guesses) {
      if (isUsed(*guess)) continue;
      guess->replaceAllUsesWith(Constant::getNullValue(guess->getType()));
      guess->eraseFromParent();
    }
  }

 private:
  Value* address() const { return writes_.back()->getOperand(0); }
  bool staysIfTrue() const { return loop_.contains(exit_->getSuccessor(0)); }
  bool changes(Value* value) const { return isa<Instruction>(value) && changing_.contains(cast<Instruction>(value)); }
  bool readsAddress(const Instruction& access) const {
    return onlyReads(access) && isComputedAlike(accessedPointer(access), address());
  }

  bool findExit() {
    BasicBlock* exiting = loop_.getExitingBlock();
    exit_ = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
    return exit_ && loop_.getLoopPredecessor() && all_of(loop_.blocks(), [&](const BasicBlock* block) {
             return block == exiting || block->getSingleSuccessor();
           });
  }

  bool findWrites() {
    SmallVector<Instruction*, 2> reads;
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& instruction : *block)
        if (instruction.mayHaveSideEffects()) (onlyReads(instruction) ? reads : writes_).push_back(&instruction);
    const auto isAttempt = [&](const Instruction* write) {
      return isa<AtomicCmpXchgInst, AtomicRMWInst>(write) && dominators_.dominates(write, exit_);
    };
    return !writes_.empty() && writes_.size() <= 2 && all_of(writes_, isAttempt) &&
           all_of(reads, [&](const Instruction* read) { return readsAddress(*read); });
  }

  // Finds the values that may differ from one attempt to the next: all that follows from a phi or from the updated
  // object.
  void findChangingValues() {
    const Value* object = getUnderlyingObject(address());
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& instruction : *block)
        if (isa<PHINode>(instruction) || instruction.mayHaveSideEffects() ||
            (isa<LoadInst>(instruction) && getUnderlyingObject(accessedPointer(instruction)) == object))
          changing_.insert(&instruction);
    for (size_t next = 0; next < changing_.size();)
      for (User* user : changing_[next++]->users())
        if (auto* reader = cast<Instruction>(user); loop_.contains(reader) && reader != exit_) changing_.insert(reader);
  }

  // An outer loop may bring such a value back. That is harmless as a first guess, but not as the address or the
  // operand.
  bool usesWhatItSaw(const Update& update) const {
    const auto isReplaced = [&](const Instruction* user) { return user == exit_ || changing_.contains(user); };
    return any_of(changing_, [&](const Instruction* value) {
      return isUsed(*value, {address(), update.operand, update.factor}, isReplaced);
    });
  }

  // The two values that are equal when the loop ends, or nulls.
  std::pair<Value*, Value*> equalAtExit() const {
    const auto* test = dyn_cast<CmpInst>(exit_->getCondition());
    if (!test || !is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ},
                               staysIfTrue() ? test->getInversePredicate() : test->getPredicate()))
      return {};
    return {bitsOf(test->getOperand(0)), bitsOf(test->getOperand(1))};
  }

  bool leavesOnSuccess(AtomicCmpXchgInst& exchange) const {
    const auto succeeded = m_ExtractValue<1>(m_Specific(&exchange));
    if (staysIfTrue() ? match(exit_->getCondition(), m_Not(succeeded)) : match(exit_->getCondition(), succeeded))
      return true;
    auto [found, expected] = equalAtExit();
    if (found == bitsOf(exchange.getCompareOperand())) std::swap(found, expected);
    return expected == bitsOf(exchange.getCompareOperand()) && match(found, m_ExtractValue<0>(m_Specific(&exchange)));
  }

  std::optional<Update> fixedStepBetween(Value* old, Value* next) const {
    const std::optional<Update> step = stepBetween(old, next);
    return step && !changes(step->operand) && !(step->factor && changes(step->factor)) ? step : std::nullopt;
  }

  std::optional<Update> stepOf(AtomicCmpXchgInst& exchange) const {
    auto* old = dyn_cast<PHINode>(bitsOf(exchange.getCompareOperand()));
    auto* next = dyn_cast<PHINode>(bitsOf(exchange.getNewValOperand()));
    if (!old || !next) return fixedStepBetween(exchange.getCompareOperand(), exchange.getNewValOperand());

    // A `while` loop computes the new value once before it starts, and again after each failure.
    if (old->getParent() != loop_.getHeader() || next->getParent() != loop_.getHeader()) return std::nullopt;
    const auto stepFrom = [&](const BasicBlock* block) {
      return fixedStepBetween(old->getIncomingValueForBlock(block), next->getIncomingValueForBlock(block));
    };
    const std::optional<Update> first = stepFrom(loop_.getLoopPredecessor());
    const std::optional<Update> later = stepFrom(loop_.getLoopLatch());
    const bool agree = first && later && first->operation == later->operation &&
                       isComputedAlike(first->operand, later->operand) &&
                       (first->factor && later->factor ? isComputedAlike(first->factor, later->factor)
                                                       : first->factor == later->factor);
    return agree ? first : std::nullopt;
  }

  std::optional<Update> asCompareAndSwap() const {
    auto* exchange = dyn_cast<AtomicCmpXchgInst>(writes_.front());
    if (!exchange || !leavesOnSuccess(*exchange) || !retriesOnlyAfterLosing(loop_, *exchange, dominators_))
      return std::nullopt;
    return stepOf(*exchange);
  }

  // while ((owed = atomic_xchg(p, atomic_xchg(p, 0) + owed)) != 0);
  std::optional<Update> asExchanges() const {
    auto* take = dyn_cast<AtomicRMWInst>(writes_.front());
    auto* put = dyn_cast<AtomicRMWInst>(writes_.back());
    if (!take || !put || take->getOperation() != AtomicRMWInst::Xchg || put->getOperation() != AtomicRMWInst::Xchg ||
        !isComputedAlike(take->getPointerOperand(), address()) || !match(take->getValOperand(), m_Zero()))
      return std::nullopt;
    const auto [displaced, zero] = equalAtExit();
    const std::optional<Update> step = stepBetween(take, put->getValOperand());
    if (displaced != put || !match(zero, m_Zero()) || !step || step->operation != AtomicRMWInst::FAdd || step->factor)
      return std::nullopt;
    const auto* owed = dyn_cast<PHINode>(step->operand);
    if (!owed || owed->getParent() != loop_.getHeader() ||
        bitsOf(owed->getIncomingValueForBlock(loop_.getLoopLatch())) != put)
      return std::nullopt;
    return Update{AtomicRMWInst::FAdd, owed->getIncomingValueForBlock(loop_.getLoopPredecessor())};
  }

  // The reads before the loop that give it its first guess. Most are volatile, so no other pass would delete them.
  SmallVector<Instruction*> firstReads() const {
    SmallSetVector<Instruction*, 2> reads;
    for (const PHINode& phi : loop_.getHeader()->phis()) {
      auto* read = dyn_cast<Instruction>(bitsOf(phi.getIncomingValueForBlock(loop_.getLoopPredecessor())));
      if (read && readsAddress(*read)) reads.insert(read);
    }
    return {reads.begin(), reads.end()};
  }

  Loop& loop_;
  const DominatorTree& dominators_;
  BranchInst* exit_ = nullptr;
  SmallVector<Instruction*, 2> writes_;
  SmallSetVector<Instruction*, 16> changing_;
};

}  // namespace

void replaceRetryLoops(Function& function) {
  if (none_of(instructions(function), [](const Instruction& instruction) { return instruction.isAtomic(); })) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  bool changed = false;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    RetryLoop retry(*loop, dominators);
    const std::optional<Update> update = retry.recognize();
    if (update) retry.replaceBy(*update);
    changed |= update.has_value();
  }
  // This also folds the branches that now have a constant condition.
  if (changed) removeUnreachableBlocks(function);
}

}  // namespace weft::compiler
