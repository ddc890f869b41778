#include "compiler/vectorizer/lane_tests.hpp"

#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 6;

// A condition, or its negation.
struct Literal {
  Value* value;
  bool holds;
};

// `rising` is linear with a positive stride, and `bound` is uniform.
struct RisingCompare {
  CmpInst::Predicate predicate;
  Value* rising;
  Value* bound;
  Shape shape;

  bool wantsSmall() const { return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate); }
};

// Whether a value is linear in all its bits provided that some narrower ones, which it extends, do not wrap round
// between the first lane and the last. Adds those extensions.
bool isExactButForWrapping(WideBuilder& builder, Value* value, SmallVectorImpl<CastInst*>& extensions,
                           unsigned depth = 0) {
  const Shape shape = builder.shapeOf(value);
  if (shape.isExact()) return true;
  if (!shape.hasScalar() || depth == kMaxDepth) return false;
  if (isa<SExtInst, ZExtInst>(value)) {
    const Shape narrow = builder.shapeOf(cast<CastInst>(value)->getOperand(0));
    extensions.push_back(cast<CastInst>(value));
    return narrow.isExact() && narrow.stride > 0 && narrow.stride <= INT16_MAX &&
           cast<CastInst>(value)->getSrcTy()->isIntegerTy(32);
  }
  Value* a = nullptr;
  Value* b = nullptr;
  return match(value, m_CombineOr(m_CombineOr(m_AddLike(m_Value(a), m_Value(b)), m_Sub(m_Value(a), m_Value(b))),
                                  m_CombineOr(m_Mul(m_Value(a), m_Value(b)), m_Shl(m_Value(a), m_Value(b))))) &&
         isExactButForWrapping(builder, a, extensions, depth + 1) &&
         isExactButForWrapping(builder, b, extensions, depth + 1);
}

// Without `extensions`, only for values that are exactly linear.
std::optional<RisingCompare> asRisingCompare(WideBuilder& builder, Literal literal,
                                             SmallVectorImpl<CastInst*>* extensions = nullptr) {
  auto* compare = dyn_cast<ICmpInst>(literal.value);
  if (!compare || !compare->getOperand(0)->getType()->isIntegerTy()) return std::nullopt;
  RisingCompare result{literal.holds ? compare->getPredicate() : compare->getInversePredicate(), compare->getOperand(0),
                       compare->getOperand(1)};
  if (builder.isUniform(result.rising)) {
    std::swap(result.rising, result.bound);
    result.predicate = CmpInst::getSwappedPredicate(result.predicate);
  }
  result.shape = builder.shapeOf(result.rising);
  const unsigned bits = result.rising->getType()->getIntegerBitWidth();
  const bool isExact = extensions ? isExactButForWrapping(builder, result.rising, *extensions) : result.shape.isExact();
  const bool rises = isExact && result.shape.stride > 0 && result.shape.stride <= INT16_MAX && bits >= 32;
  if (!rises || compare->isEquality() || !builder.isUniform(result.bound)) return std::nullopt;
  return result;
}

bool cannotWrap(WideBuilder& builder, const RisingCompare& compare) {
  return compare.shape.staysInBlock(builder.width(), compare.rising->getType()->getIntegerBitWidth());
}

Value* lastLane(WideBuilder& builder, const RisingCompare& compare) {
  return builder.CreateAdd(compare.rising,
                           ConstantInt::get(compare.rising->getType(), compare.shape.stride * (builder.width() - 1)));
}

Value* keepsRising(WideBuilder& builder, const CastInst& extension) {
  Value* first = extension.getOperand(0);
  const uint32_t span = builder.shapeOf(first).stride * (builder.width() - 1);
  return isa<SExtInst>(extension) ? builder.CreateICmpSLE(first, builder.getInt32(INT32_MAX - span))
                                  : builder.CreateICmpULE(first, builder.getInt32(UINT32_MAX - span));
}

Value* holdsFromFirstToLast(WideBuilder& builder, const RisingCompare& compare) {
  // An offset against a size: one comparison, with a bound that seldom changes.
  if (compare.predicate == CmpInst::ICMP_ULT && compare.rising->getType()->isIntegerTy(64)) {
    Value* span = builder.getInt64(compare.shape.stride * (builder.width() - 1));
    return builder.CreateICmpULT(compare.rising,
                                 builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, compare.bound, span));
  }
  Value* last = lastLane(builder, compare);
  Value* holds = builder.CreateICmp(compare.predicate, compare.wantsSmall() ? last : compare.rising, compare.bound);
  if (cannotWrap(builder, compare)) return holds;
  const auto below = CmpInst::isSigned(compare.predicate) ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  return builder.CreateAnd(holds, builder.CreateICmp(below, compare.rising, last));
}

// Calls `visit` on each of the literals whose conjunction is `literal`.
void forEachConjunct(Literal literal, function_ref<void(Literal)> visit, unsigned depth = 0) {
  Value* a = nullptr;
  Value* b = nullptr;
  if (depth < kMaxDepth && match(literal.value, m_Not(m_Value(a))))
    return forEachConjunct({a, !literal.holds}, visit, depth + 1);
  const bool splits = literal.holds ? match(literal.value, m_LogicalAnd(m_Value(a), m_Value(b)))
                                    : match(literal.value, m_LogicalOr(m_Value(a), m_Value(b)));
  if (!splits || depth >= kMaxDepth) return visit(literal);
  forEachConjunct({a, literal.holds}, visit, depth + 1);
  forEachConjunct({b, literal.holds}, visit, depth + 1);
}

Value* valueOf(WideBuilder& builder, Value* value, bool holds) { return holds ? value : builder.CreateNot(value); }

// A conjunction, in a scalar and a vector half. Either may be null.
struct Conjunction {
  Value* scalar = nullptr;
  Value* vector = nullptr;
};

void conjoin(WideBuilder& builder, Value*& all, Value* term) { all = all ? builder.CreateLogicalAnd(all, term) : term; }

}  // namespace

Value* holdsInAnyLane(WideBuilder& builder, Value* condition) {
  Value* uniform = nullptr;
  SmallVector<Literal> rest;
  forEachConjunct({condition, true}, [&](Literal literal) {
    if (builder.isUniform(literal.value))
      conjoin(builder, uniform, valueOf(builder, builder.CreateFreeze(literal.value), literal.holds));
    else
      rest.push_back(literal);
  });
  if (rest.empty()) return uniform;
  const std::optional<RisingCompare> compare = rest.size() == 1 ? asRisingCompare(builder, rest.front()) : std::nullopt;
  if (!compare || !cannotWrap(builder, *compare))
    return builder.CreateIsNotNull(builder.laneBits(builder.vectorOf(condition)));
  Value* likeliest = compare->wantsSmall() ? compare->rising : lastLane(builder, *compare);
  conjoin(builder, uniform, builder.CreateICmp(compare->predicate, likeliest, compare->bound));
  return uniform;
}

Value* holdsInAllLanes(WideBuilder& builder, Value* condition, Value* mask) {
  Conjunction all;
  forEachConjunct({condition, true}, [&](Literal literal) {
    if (builder.isUniform(literal.value))
      return conjoin(builder, all.scalar, valueOf(builder, builder.CreateFreeze(literal.value), literal.holds));
    SmallVector<CastInst*, 2> extensions;
    const std::optional<RisingCompare> compare = asRisingCompare(builder, literal, &extensions);
    if (!compare) return conjoin(builder, all.vector, valueOf(builder, builder.vectorOf(literal.value), literal.holds));
    Value* holds = holdsFromFirstToLast(builder, *compare);
    for (const CastInst* extension : extensions) holds = builder.CreateAnd(holds, keepsRising(builder, *extension));
    conjoin(builder, all.scalar, builder.CreateFreeze(holds));
  });
  if (all.vector) {
    if (mask) all.vector = builder.CreateLogicalOr(builder.CreateNot(builder.vectorOf(mask)), all.vector);
    Value* everyLane = builder.getInt32(maskTrailingOnes<uint32_t>(builder.width()));
    conjoin(builder, all.scalar, builder.CreateICmpEQ(builder.laneBits(builder.CreateFreeze(all.vector)), everyLane));
  }
  return all.scalar;
}

}  // namespace weft::compiler
