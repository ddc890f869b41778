#include "compiler/analysis/stepping.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/lane_facts.hpp"
#include "compiler/analysis/shared_accesses.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// The most instructions that the walks from the accesses to their next barriers may visit in all.
constexpr uint64_t kMaxSteps = 1 << 22;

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

  // Looks for an access that may pass a value to or from `first` before the next barrier.
  void walkFrom(Instruction& start, const SharedAccess& first) {
    const bool isGlobal = first.space() == kGlobalSpace;
    if (isGlobal ? result.inGlobal : result.inLocal) return;
    if (isGlobal && !doubtsGlobal_ && !first.writes && !start.isVolatile()) return;
    // A copy reads before it writes.
    if (const SharedAccess& target = accesses_[&start].front();
        first.reads && !target.reads && target.writes && !first.isAtomic && mayPassValue(start, first, start, target))
      return note(first.space());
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

  // Whether two work-items of a warp may communicate through these accesses, one writing what the other reads.
  bool mayPassValue(Instruction& earlier, const SharedAccess& first, Instruction& later, const SharedAccess& second) {
    const bool areVolatile = earlier.isVolatile() && later.isVolatile();
    if (!(first.writes && (second.reads || areVolatile)) && !(first.reads && second.writes)) return false;
    if ((first.isAtomic && second.isAtomic && second.writes) || !mayShareObject(first, second)) return false;
    if (haveOneLeader(*earlier.getParent(), *later.getParent(), dominators_)) return false;
    if (doubtsGlobal_) return true;
    if (!areSame(first.pointer, second.pointer) || !areSame(first.index, second.index))
      return !(first.writes ? readsOwnFirst(first, later, second) : foldsUpperHalf(first, later, second));
    if (isOwn(first.pointer) || isOwn(first.index)) return false;
    return first.space() != kGlobalSpace || (first.writes && second.reads && later.isVolatile() && !second.isAtomic);
  }

  bool holdsAt(const Instruction& place, ArrayRef<CmpInst::Predicate> relations, Value* one, Value* other) const {
    using namespace PatternMatch;
    return any_of(comparisonsAt(*place.getParent(), dominators_), [&](const Comparison& test) {
      return is_contained(relations, test.relation) && areSame(test.left, one) &&
             (areSame(test.right, other) || (match(test.right, m_Zero()) && match(other, m_Zero())));
    });
  }

  // Whether the accesses are a step of a tree reduction, `if (i < half) part[i] += part[i + half]`, which reads no
  // element that it writes.
  bool foldsUpperHalf(const SharedAccess& read, Instruction& store, const SharedAccess& write) const {
    using namespace PatternMatch;
    const auto* from = dyn_cast<GetElementPtrInst>(read.pointer);
    const auto* to = dyn_cast<GetElementPtrInst>(write.pointer);
    if (!from || !to || !from->isSameOperationAs(to) || !areSame(from->getOperand(0), to->getOperand(0))) return false;
    Value* own = nullptr;
    Value* half = nullptr;
    if (!match(lastIndexOf(*from), m_Add(m_Value(own), m_Value(half)))) return false;
    if (!areSame(withoutCasts(own), lastIndexOf(*to))) std::swap(own, half);
    return areSame(withoutCasts(own), lastIndexOf(*to)) &&
           holdsAt(store, {CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}, withoutCasts(own), withoutCasts(half));
  }

  // Whether they are the end of such a reduction, `part[i] += ...; if (i == 0) sum = part[0]`, where the work-item
  // reads what it wrote itself.
  bool readsOwnFirst(const SharedAccess& write, Instruction& load, const SharedAccess& read) const {
    const auto* to = dyn_cast<GetElementPtrInst>(write.pointer);
    if (!to || !isa<LoadInst>(load) || load.isVolatile() || read.pointer->stripPointerCasts() != to->getOperand(0) ||
        !all_of(drop_end(to->indices()), IsaPred<ConstantInt>) ||
        load.getDataLayout().getTypeAllocSize(load.getType()) >
            load.getDataLayout().getTypeAllocSize(to->getResultElementType()))
      return false;
    return holdsAt(load, CmpInst::ICMP_EQ, lastIndexOf(*to), Constant::getNullValue(lastIndexOf(*to)->getType()));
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
