#include "compiler/analysis/lane_facts.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/device_limits.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned kMaxDepth = 10;

bool isIdAlongWarp(const Value& value) {
  const StringRef name = builtinName(value);
  if (name == "get_local_id" || name == "get_global_id") return match(cast<CallInst>(value).getArgOperand(0), m_Zero());
  return name == "get_local_linear_id" || name == "get_global_linear_id" || name == "get_sub_group_local_id";
}

// Whether the value tells the work-items of a warp apart: it follows the id, or is the remainder of such a value by a
// whole number of warps.
bool isLane(Value* value) {
  value = withoutCasts(value);
  Value* whole = nullptr;
  uint64_t bound = 0;
  if (match(value, m_And(m_Value(whole), m_ConstantInt(bound)))) return (bound + 1) % kWarpSize == 0 && isOwn(whole);
  if (match(value, m_IRem(m_Value(whole), m_ConstantInt(bound)))) return bound % kWarpSize == 0 && isOwn(whole);
  return isOwn(value);
}

// Whether the counter starts from the work-item's id and steps by at least a warp, as in `for (i = id; i < count; i +=
// size)`. A shorter step would reach its neighbours' indices.
bool stridesFromOwn(const PHINode& counter, unsigned depth) {
  if (counter.getNumIncomingValues() != 2) return false;
  return any_of(seq(2U), [&](unsigned side) {
    Value* step = nullptr;
    if (!match(withoutCasts(counter.getIncomingValue(side)),
               m_c_Add(m_ZExtOrSExtOrSelf(m_Specific(&counter)), m_Value(step))))
      return false;
    const auto* known = dyn_cast<ConstantInt>(step);
    return (!known || known->getValue().abs().uge(kWarpSize)) && isOwn(counter.getIncomingValue(1 - side), depth + 1);
  });
}

}  // namespace

SmallVector<Comparison> comparisonsAt(const BasicBlock& block, const DominatorTree& dominators) {
  SmallVector<Comparison> holding;
  for (const DomTreeNode* node = dominators.getNode(&block); node; node = node->getIDom()) {
    const BasicBlock* before = node->getBlock()->getSinglePredecessor();
    const auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    const auto* test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test) continue;
    const CmpInst::Predicate relation =
        branch->getSuccessor(0) == node->getBlock() ? test->getPredicate() : test->getInversePredicate();
    Value* left = withoutCasts(test->getOperand(0));
    Value* right = withoutCasts(test->getOperand(1));
    holding.append({{relation, left, right}, {CmpInst::getSwappedPredicate(relation), right, left}});
  }
  return holding;
}

std::optional<Comparison> leaderAt(const BasicBlock& block, const DominatorTree& dominators) {
  for (const Comparison& test : comparisonsAt(block, dominators))
    if (test.relation == CmpInst::ICMP_EQ && isa<ConstantInt>(test.right) && isLane(test.left)) return test;
  return std::nullopt;
}

bool haveOneLeader(const BasicBlock& one, const BasicBlock& other, const DominatorTree& dominators) {
  const std::optional<Comparison> a = leaderAt(one, dominators);
  const std::optional<Comparison> b = leaderAt(other, dominators);
  return a && b && areSame(a->left, b->left) && a->right == b->right;
}

bool isOwn(const Value* value, unsigned depth) {
  const auto* source = dyn_cast_or_null<Instruction>(value);
  if (!source || depth == kMaxDepth) return false;
  if (const auto* counter = dyn_cast<PHINode>(source)) return stridesFromOwn(*counter, depth);
  const bool keepsApart =
      isa<CastInst, GetElementPtrInst>(source) ||
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl}, source->getOpcode()) ||
      is_contained({"mad24", "mul24"}, builtinName(*source));
  if (!keepsApart) return isIdAlongWarp(*source);
  return any_of(source->operand_values(), [&](const Value* operand) { return isOwn(operand, depth + 1); });
}

}  // namespace weft::compiler
