#include "devices/cpu/vectorizer/access_pattern.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::cpu {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 6;

uint32_t lowWord(const APInt& value) { return value.sextOrTrunc(32).getZExtValue(); }

void addTerm(SymbolicAddress& address, Value* value, uint32_t factor, unsigned depth) {
  const APInt* constant = nullptr;
  Value* a = nullptr;
  Value* b = nullptr;
  const auto isWide = [](Value* integer) { return integer->getType()->getScalarSizeInBits() >= 32; };
  if (match(value, m_APInt(constant))) {
    address.fixed += factor * lowWord(*constant);
    return;
  }
  if (depth++ < kMaxDepth && isWide(value)) {
    if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) && isWide(a))
      return addTerm(address, a, factor, depth - 1);
    if (match(value, m_Mul(m_Value(a), m_APInt(constant))))
      return addTerm(address, a, factor * lowWord(*constant), depth);
    if (match(value, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(32))
      return addTerm(address, a, factor << lowWord(*constant), depth);
    if (match(value, m_AddLike(m_Value(a), m_Value(b)))) {
      addTerm(address, a, factor, depth);
      return addTerm(address, b, factor, depth);
    }
  }
  auto* known = find_if(address.terms, [&](const auto& term) { return term.first == value; });
  if (known == address.terms.end())
    address.terms.emplace_back(value, factor);
  else
    known->second += factor;
}

}  // namespace

SymbolicAddress::SymbolicAddress(Value* pointer) : root(pointer) {
  while (auto* element = dyn_cast<GetElementPtrInst>(root)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt offset(64, 0);
    if (!element->collectOffset(element->getDataLayout(), 64, indices, offset)) return;
    fixed += lowWord(offset);
    for (const auto& [index, scale] : indices) addTerm(*this, index, lowWord(scale), 0);
    root = element->getPointerOperand();
  }
}

bool SymbolicAddress::differsByConstant(const SymbolicAddress& other) const {
  return root == other.root && std::ranges::is_permutation(terms, other.terms);
}

std::optional<int32_t> SymbolicAddress::stepIn(const Loop& loop) const {
  uint32_t total = 0;
  const auto add = [&](Value* value, uint32_t factor) {
    const std::optional<int32_t> step = loop.isLoopInvariant(value) ? 0 : inductionStep(value, loop);
    total += factor * step.value_or(0);
    return step.has_value();
  };
  if (add(root, 1) && all_of(terms, [&](const auto& term) { return add(term.first, term.second); })) return total;
  return std::nullopt;
}

std::optional<int32_t> inductionStep(Value* value, const Loop& loop) {
  auto* phi = dyn_cast<PHINode>(value);
  if (!phi || phi->getParent() != loop.getHeader() || !loop.getLoopLatch()) return std::nullopt;
  Value* next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  if (const APInt* step = nullptr; match(next, m_AddLike(m_Specific(phi), m_APInt(step)))) return lowWord(*step);
  if (!phi->getType()->isPointerTy()) return std::nullopt;
  const SymbolicAddress moved(next);
  return moved.root == phi && moved.terms.empty() ? std::optional<int32_t>(moved.fixed) : std::nullopt;
}

int64_t accessBytes(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

LaneOrder laneOrder(const Instruction& access, const Shape& pointerShape) {
  if (!pointerShape.isLinear()) return LaneOrder::Apart;
  if (pointerShape.stride == 0) return LaneOrder::Same;
  return pointerShape.stride == accessBytes(access) ? LaneOrder::Adjacent : LaneOrder::Apart;
}

}  // namespace weft::cpu
