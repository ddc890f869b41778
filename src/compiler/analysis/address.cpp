#include "compiler/analysis/address.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PatternMatch.h>

#include "support/assert.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 6;

// Sums wrap as addresses do.
void add(int64_t& total, uint64_t amount) { total = static_cast<uint64_t>(total) + amount; }

void addTerm(Address& address, Value* index, uint64_t scale) {
  auto* known = find_if(address.terms, [&](const Address::Term& term) { return term.index == index; });
  add((known == address.terms.end() ? address.terms.emplace_back(Address::Term{index, 0}) : *known).scale, scale);
}

void addStep(Address& address, const GEPOperator& step, const DataLayout& layout) {
  SmallMapVector<Value*, APInt, 4> indices;
  APInt fixed(64, 0);
  const bool hasFixedSizes = step.collectOffset(layout, 64, indices, fixed);
  WEFT_ASSERT(hasFixedSizes);
  add(address.fixed, fixed.getZExtValue());
  for (const auto& [index, scale] : indices) addTerm(address, index, scale.getZExtValue());
  address.root = step.getOperand(0);
}

uint32_t low32(const APInt& value) { return value.sextOrTrunc(32).getZExtValue(); }

void addLowWord(Address& address, Value* value, uint32_t factor, unsigned depth) {
  const APInt* constant = nullptr;
  Value* a = nullptr;
  Value* b = nullptr;
  const auto isWide = [](Value* integer) { return integer->getType()->getScalarSizeInBits() >= 32; };
  if (match(value, m_APInt(constant))) return add(address.fixed, uint64_t{factor} * low32(*constant));
  if (depth < kMaxDepth && isWide(value)) {
    if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) && isWide(a))
      return addLowWord(address, a, factor, depth);
    if (match(value, m_Mul(m_Value(a), m_APInt(constant))))
      return addLowWord(address, a, factor * low32(*constant), depth + 1);
    if (match(value, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(32))
      return addLowWord(address, a, factor << low32(*constant), depth + 1);
    if (match(value, m_AddLike(m_Value(a), m_Value(b)))) {
      addLowWord(address, a, factor, depth + 1);
      return addLowWord(address, b, factor, depth + 1);
    }
  }
  addTerm(address, value, factor);
}

}  // namespace

Address Address::ofStep(const GEPOperator& step, const DataLayout& layout) {
  Address address;
  addStep(address, step, layout);
  return address;
}

Address Address::of(Value* pointer, const DataLayout& layout) {
  Address address{pointer};
  while (const auto* step = dyn_cast<GEPOperator>(address.root)) addStep(address, *step, layout);
  return address;
}

Address Address::withSharedPartsApart(function_ref<bool(const Value*)> isShared) const {
  Address result{root, {}, fixed};
  for (Term term : terms) {
    Value* a = nullptr;
    Value* b = nullptr;
    if (match(term.index, m_SExtLike(m_Value(a)))) term.index = a;
    while (!isShared(term.index) && match(term.index, m_NSWAddLike(m_Value(a), m_Value(b)))) {
      if (isShared(a)) std::swap(a, b);
      if (!isShared(b)) break;
      result.terms.push_back({b, term.scale});
      term.index = a;
    }
    result.terms.push_back(term);
  }
  return result;
}

Address Address::lowWord() const {
  Address result{root, {}, fixed};
  for (const Term& term : terms) addLowWord(result, term.index, term.scale, 0);
  result.fixed = static_cast<int32_t>(result.fixed);
  for (Term& term : result.terms) term.scale = static_cast<int32_t>(term.scale);
  return result;
}

bool Address::differsByConstant(const Address& other) const {
  return root == other.root && std::ranges::is_permutation(terms, other.terms);
}

std::optional<int32_t> Address::stepIn(const Loop& loop) const {
  uint32_t total = 0;
  const auto addSteps = [&](const Term& term) {
    const std::optional<int32_t> step = loop.isLoopInvariant(term.index) ? 0 : inductionStep(term.index, loop);
    total += static_cast<uint32_t>(term.scale) * step.value_or(0);
    return step.has_value();
  };
  if (addSteps({root, 1}) && all_of(terms, addSteps)) return total;
  return std::nullopt;
}

std::optional<int32_t> inductionStep(Value* value, const Loop& loop) {
  auto* phi = dyn_cast<PHINode>(value);
  if (!phi || phi->getParent() != loop.getHeader() || !loop.getLoopLatch()) return std::nullopt;
  Value* next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  if (const APInt* step = nullptr; match(next, m_AddLike(m_Specific(phi), m_APInt(step)))) return low32(*step);
  if (!phi->getType()->isPointerTy()) return std::nullopt;
  const Address moved = Address::of(next, phi->getDataLayout()).lowWord();
  return moved.root == phi && moved.terms.empty() ? std::optional<int32_t>(moved.fixed) : std::nullopt;
}

}  // namespace weft::compiler
