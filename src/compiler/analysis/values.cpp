#include "compiler/analysis/values.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {
namespace {

using namespace llvm;

// How many levels of operands a search follows.
constexpr unsigned kMaxDepth = 10;
constexpr unsigned kMaxDepthThroughLoads = 8;

// `p + i` is also `(uint*)p + i`, if the elements have one size.
bool areSameOperation(const Instruction& a, const Instruction& b) {
  const auto* one = dyn_cast<GetElementPtrInst>(&a);
  const auto* other = dyn_cast<GetElementPtrInst>(&b);
  if (!one || !other || one->getNumIndices() != 1 || other->getNumIndices() != 1) return a.isSameOperationAs(&b);
  const DataLayout& layout = a.getDataLayout();
  return layout.getTypeAllocSize(one->getSourceElementType()) == layout.getTypeAllocSize(other->getSourceElementType());
}

bool haveSameSteps(const Value* one, const Value* other, bool throughLoads, unsigned depthLeft) {
  if (one == other) return true;
  const auto* a = dyn_cast_or_null<Instruction>(one);
  const auto* b = dyn_cast_or_null<Instruction>(other);
  if (!a || !b || depthLeft == 0 || !areSameOperation(*a, *b) || isa<PHINode, AllocaInst>(a)) return false;
  if (a->mayWriteToMemory() || (!throughLoads && a->mayReadFromMemory())) return false;
  return std::ranges::equal(a->operands(), b->operands(), [&](const Value* x, const Value* y) {
    return haveSameSteps(x, y, throughLoads, depthLeft - 1);
  });
}

bool hasSource(const Value* value, function_ref<bool(const Instruction&)> test, unsigned depthLeft) {
  const auto* source = dyn_cast<Instruction>(value);
  if (!source || depthLeft == 0) return false;
  if (test(*source)) return true;
  return !isa<PHINode>(source) && any_of(source->operand_values(),
                                         [&](const Value* operand) { return hasSource(operand, test, depthLeft - 1); });
}

}  // namespace

Value* withoutCasts(Value* value) {
  while (isa<SExtInst, ZExtInst, TruncInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

Value* bitsOf(Value* value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool areSame(const Value* one, const Value* other) {
  return haveSameSteps(one, other, /*throughLoads=*/false, kMaxDepth);
}

bool isComputedAlike(const Value* one, const Value* other) {
  return haveSameSteps(one, other, /*throughLoads=*/true, kMaxDepthThroughLoads);
}

bool comesFrom(const Value* value, function_ref<bool(const Instruction&)> test) {
  return hasSource(value, test, kMaxDepth);
}

bool leadsTo(const Value& value, const Loop& loop, function_ref<bool(const Instruction&)> test) {
  SmallSetVector<const User*, 8> users(from_range, value.users());
  for (size_t next = 0; next < users.size(); ++next) {
    const auto* user = cast<Instruction>(users[next]);
    if (!loop.contains(user) || isa<CmpInst>(user)) continue;
    if (test(*user)) return true;
    users.insert_range(user->users());
  }
  return false;
}

bool passesPointerOn(const Value& value) { return isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(value); }

BasicBlock* blockOfUse(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

}  // namespace weft::compiler
