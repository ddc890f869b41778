#include "compiler/analysis/stepping.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/shared_accesses.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 10;
// Of the walks from each access to the barriers after it.
constexpr uint64_t kMaxSteps = 1 << 22;

bool areSame(const Value* one, const Value* other, unsigned depth = 0) {
  if (one == other) return true;
  const auto* a = dyn_cast_or_null<Instruction>(one);
  const auto* b = dyn_cast_or_null<Instruction>(other);
  return a && b && depth < kMaxDepth && a->isSameOperationAs(b) && !isa<PHINode, AllocaInst>(a) &&
         !a->mayReadOrWriteMemory() &&
         all_of(
             zip(a->operand_values(), b->operand_values()),
             [&](const auto& pair) { return areSame(std::get<0>(pair), std::get<1>(pair), depth + 1); });
}

Value* withoutCasts(Value* value) {
  while (isa<SExtInst, ZExtInst, TruncInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

Value* lastIndexOf(const GetElementPtrInst& step) { return withoutCasts(step.getOperand(step.getNumOperands() - 1)); }

class Finder {
 public:
  explicit Finder(Function& entry) : dominators_(entry) {
    for (Instruction& instruction : instructions(entry))
      for (const SharedAccess& access : sharedAccessesOf(instruction)) accesses_[&instruction].push_back(access);
    walkFromEach(entry);
    doubtsGlobal_ = result.inLocal;
    if (doubtsGlobal_) walkFromEach(entry);
  }

  Stepping result;

 private:
  void note(unsigned space) {
    result.inLocal |= space != kGlobalSpace;
    result.inGlobal |= space != kLocalSpace;
  }

  void walkFromEach(Function& entry) {
    for (Instruction& instruction : instructions(entry))
      for (const SharedAccess& access : accesses_.lookup(&instruction)) walkFrom(instruction, access);
  }

  void walkFrom(Instruction& start, const SharedAccess& first) {
    const bool isGlobal = first.space() == kGlobalSpace;
    if (isGlobal ? result.inGlobal : result.inLocal) return;
    if (isGlobal && !doubtsGlobal_ && !first.writes && !start.isVolatile()) return;
    SmallPtrSet<const BasicBlock*, 16> entered;
    for (SmallVector<Instruction*> pending{start.getNextNode()}; !pending.empty();) {
      Instruction* at = pending.pop_back_val();
      BasicBlock* block = at->getParent();
      for (; at && !builtinOf(*at).has(BuiltinInfo::kSynchronizes); at = at->getNextNode()) {
        if (++steps_ > kMaxSteps) return isGlobal ? void() : note(kLocalSpace);
        for (const SharedAccess& second : accesses_.lookup(at))
          if (mayPassValue(start, first, *at, second)) return note(first.space());
      }
      if (at) continue;
      for (BasicBlock* next : successors(block))
        if (entered.insert(next).second) pending.push_back(&next->front());
    }
  }

  bool mayPassValue(Instruction& earlier, const SharedAccess& first, Instruction& later, const SharedAccess& second) {
    if (!(first.writes && second.reads) && !(first.reads && second.writes)) return false;
    if ((first.isAtomic && second.isAtomic) || !mayShareObject(first, second)) return false;
    if (doubtsGlobal_) return true;
    const bool isOnePlace = areSame(first.pointer, second.pointer) && areSame(first.index, second.index);
    // Reading back a volatile word tells which of the work-items that wrote it has won.
    if (isOnePlace) return first.writes && earlier.isVolatile() && later.isVolatile() && first.space() == kLocalSpace;
    return !(first.writes ? readsOwnFirst(first, later, second) : foldsUpperHalf(first, later, second));
  }

  static bool mayShareObject(const SharedAccess& one, const SharedAccess& other) {
    const Value* a = getUnderlyingObject(one.pointer, /*MaxLookup=*/0);
    const Value* b = getUnderlyingObject(other.pointer, /*MaxLookup=*/0);
    if (one.space() == kGlobalSpace || other.space() == kGlobalSpace) return a == b;
    return a == b || !isa<GlobalVariable>(a) || !isa<GlobalVariable>(b);
  }

  // Whether the instruction runs only where a comparison has shown `one` to be so related to `other`.
  bool holdsAt(const Instruction& place, function_ref<bool(CmpInst::Predicate)> isRelation, Value* one,
               Value* other) const {
    using namespace PatternMatch;
    const auto matches = [&](CmpInst::Predicate test, Value* left, Value* right) {
      return isRelation(test) && areSame(withoutCasts(left), one) &&
             (areSame(withoutCasts(right), other) || (match(right, m_Zero()) && match(other, m_Zero())));
    };
    for (const DomTreeNode* node = dominators_.getNode(place.getParent()); node; node = node->getIDom()) {
      BasicBlock* before = node->getBlock()->getSinglePredecessor();
      const auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
      const auto* comparison = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
      if (!comparison) continue;
      const CmpInst::Predicate test =
          branch->getSuccessor(0) == node->getBlock() ? comparison->getPredicate() : comparison->getInversePredicate();
      if (matches(test, comparison->getOperand(0), comparison->getOperand(1)) ||
          matches(CmpInst::getSwappedPredicate(test), comparison->getOperand(1), comparison->getOperand(0)))
        return true;
    }
    return false;
  }

  // The step of a tree reduction: `if (i < half) part[i] += part[i + half]`.
  bool foldsUpperHalf(const SharedAccess& read, Instruction& store, const SharedAccess& write) const {
    using namespace PatternMatch;
    const auto* from = dyn_cast<GetElementPtrInst>(read.pointer);
    const auto* to = dyn_cast<GetElementPtrInst>(write.pointer);
    if (!from || !to || !from->isSameOperationAs(to) || !areSame(from->getOperand(0), to->getOperand(0))) return false;
    Value* own = nullptr;
    Value* half = nullptr;
    if (!match(lastIndexOf(*from), m_Add(m_Value(own), m_Value(half)))) return false;
    if (!areSame(withoutCasts(own), lastIndexOf(*to))) std::swap(own, half);
    const auto isLess = [](CmpInst::Predicate test) { return ICmpInst::isLT(test); };
    return areSame(withoutCasts(own), lastIndexOf(*to)) &&
           holdsAt(store, isLess, withoutCasts(own), withoutCasts(half));
  }

  // Its end: `part[i] += ...; if (i == 0) sum = part[0]`.
  bool readsOwnFirst(const SharedAccess& write, Instruction& load, const SharedAccess& read) const {
    const auto* to = dyn_cast<GetElementPtrInst>(write.pointer);
    if (!to || !isa<LoadInst>(load) || load.isVolatile() || read.pointer->stripPointerCasts() != to->getOperand(0) ||
        !all_of(drop_end(to->indices()), IsaPred<ConstantInt>) ||
        load.getDataLayout().getTypeAllocSize(load.getType()) >
            load.getDataLayout().getTypeAllocSize(to->getResultElementType()))
      return false;
    const auto isEqual = [](CmpInst::Predicate test) { return test == CmpInst::ICMP_EQ; };
    return holdsAt(load, isEqual, lastIndexOf(*to), Constant::getNullValue(lastIndexOf(*to)->getType()));
  }

  DominatorTree dominators_;
  DenseMap<Instruction*, SmallVector<SharedAccess, 2>> accesses_;
  uint64_t steps_ = 0;
  // Once a kernel runs in step, even a plain update of global memory may be one that several work-items share.
  bool doubtsGlobal_ = false;
};

}  // namespace

Stepping findStepping(Function& entry) { return Finder(entry).result; }

}  // namespace weft::compiler
