#include "compiler/vectorizer/addresses.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/variant_key.hpp"
#include "compiler/analysis/address.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 8;
using Term = Address::Term;

// An address whose terms are sorted by whether the lanes share them.
struct Offset {
  Value* root;
  int64_t fixed;
  SmallVector<Term, 2> uniform;
  SmallVector<Term, 2> varying;
};

Offset offsetOf(WideBuilder& builder, Value* pointer) {
  const auto isUniform = [&](const Value* value) { return builder.isUniform(value); };
  const Address address =
      Address::of(pointer, builder.GetInsertBlock()->getDataLayout()).withSharedPartsApart(isUniform);
  Offset offset{address.root, address.fixed};
  for (const Term& term : address.terms) (isUniform(term.index) ? offset.uniform : offset.varying).push_back(term);
  return offset;
}

Value* displaced(WideBuilder& builder, Value* base, ArrayRef<Term> terms, int64_t fixed) {
  for (const Term& term : terms) {
    Value* index = builder.CreateSExtOrTrunc(term.index, builder.getInt64Ty());
    base = builder.CreatePtrAdd(base, builder.CreateMul(index, builder.getInt64(term.scale)));
  }
  return fixed == 0 ? base : builder.CreatePtrAdd(base, builder.getInt64(fixed));
}

}  // namespace

Value* IndexedAddress::at(WideBuilder& builder, Value* laneIndex) const {
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, laneIndex);
}

Value* IndexedAddress::addressesAreNear(WideBuilder& builder, Value* areNear, Value* laneIndex) const {
  if (!mayWrap) return areNear;
  constexpr uint32_t kReach = VariantKey::kOffsetMargin;
  Value* pastDanger = builder.CreateSub(laneIndex, builder.getInt32(INT32_MAX - kReach));
  return builder.CreateAnd(areNear, builder.CreateICmpUGT(pastDanger, builder.getInt32(2 * kReach)));
}

// Two valid addresses in one object that agree in their low offsetBits are the same address.
Value* Addresses::linearStart(Value* pointer) {
  const Shape shape = builder_.shapeOf(pointer);
  const unsigned bits = offsetBits(pointer);
  if (!shape.isLinear() || shape.exactBits < bits) return nullptr;
  if (shape.isExact() || !builder_.mask()) return pointer;

  // Lane 0 may be inactive, and its index may have wrapped, as in `if (i > 0) a[i - 1]` with an unsigned i.
  Value* root = offsetOf(builder_, pointer).root;
  if (!builder_.isUniform(root)) return nullptr;
  Value* offset = builder_.CreatePtrDiff(builder_.getInt8Ty(), pointer, root);
  return builder_.CreatePtrAdd(root, builder_.CreateAShr(builder_.CreateShl(offset, 64 - bits), 64 - bits));
}

IndexedAddress Addresses::indexed(Value* pointer) {
  Offset offset = offsetOf(builder_, pointer);
  Value* root = offset.root;
  if (builder_.isUniform(root)) {
    const bool rootIsReadable = isStartOfObject(*root) && hasSlack(pointer) && offset.fixed == 0;
    if (offset.varying.size() == 1) {
      const Term& term = offset.varying.front();
      const auto* extension = dyn_cast<ZExtInst>(term.index);
      const bool fitsWord = term.index->getType()->getIntegerBitWidth() <= 32 ||
                            (extension && extension->getSrcTy()->getIntegerBitWidth() < 32);
      const bool baseMayBeFar = !offset.uniform.empty() || std::abs(offset.fixed) >= VariantKey::kOffsetMargin;
      const bool mayWrap = offsetBits(pointer) > 32 || (baseMayBeFar && builder_.mask());
      if (fitsWord && term.scale > 0)
        return {displaced(builder_, root, offset.uniform, offset.fixed), lowBits(term.index),
                static_cast<uint64_t>(term.scale), rootIsReadable && offset.uniform.empty(), mayWrap};
    }
    // An active lane's whole offset fits 32 bits, so it can be summed in 32 bits whatever wraps on the way.
    if (offsetBits(pointer) == 32 && std::abs(offset.fixed) < VariantKey::kOffsetMargin) {
      append_range(offset.varying, offset.uniform);
      uint64_t scale = builder_.target().maxAddressScale;
      for (const Term& term : offset.varying) scale = MinAlign(scale, term.scale);
      Value* index = Constant::getNullValue(builder_.wide(builder_.getInt32Ty()));
      for (const Term& term : offset.varying) {
        Value* factor =
            builder_.splat(builder_.getInt32(static_cast<uint32_t>(term.scale / static_cast<int64_t>(scale))));
        index = builder_.CreateAdd(builder_.CreateMul(lowBits(term.index), factor), index);
      }
      return {displaced(builder_, root, {}, offset.fixed), index, scale, rootIsReadable};
    }
  }
  Value* numbers = builder_.CreatePtrToInt(builder_.vectorOf(pointer), builder_.wide(builder_.getInt64Ty()));
  if (!builder_.isUniform(root)) root = nullptr;
  // Any uniform pointer serves as the base of 64-bit offsets; null would make the access undefined.
  Value* base =
      root ? root : builder_.CreateExtractElement(builder_.CreateFreeze(builder_.vectorOf(pointer)), uint64_t{0});
  return {base, builder_.CreateSub(numbers, builder_.splat(builder_.CreatePtrToInt(base, builder_.getInt64Ty()))), 1};
}

// The low 32 bits of an index, extended by its sign if it has fewer, without 64-bit vector arithmetic.
Value* Addresses::lowBits(Value* index, unsigned depth) {
  Type* word = builder_.getInt32Ty();
  if (index->getType()->getIntegerBitWidth() <= 32)
    return builder_.CreateSExt(builder_.vectorOf(index), builder_.wide(word));
  if (const Shape shape = builder_.shapeOf(index); shape.isLinear() && shape.exactBits >= 32)
    return builder_.CreateAdd(builder_.splat(builder_.CreateTrunc(index, word)), builder_.steps(word, shape.stride));

  Value* narrow = nullptr;
  if (match(index, m_SExt(m_Value(narrow)))) return lowBits(narrow, depth);
  if (match(index, m_ZExt(m_Value(narrow))))
    return builder_.CreateZExtOrTrunc(builder_.vectorOf(narrow), builder_.wide(word));
  if (match(index, m_Shr(m_Shl(m_Value(narrow), m_SpecificInt(32)), m_SpecificInt(32)))) return lowBits(narrow, depth);
  if (auto* operation = dyn_cast<BinaryOperator>(index); operation && depth < kMaxDepth) {
    const Instruction::BinaryOps opcode = operation->getOpcode();
    const bool shiftsLittle = match(index, m_Shl(m_Value(), m_SpecificInt_ICMP(CmpInst::ICMP_ULT, APInt(64, 32))));
    if (shiftsLittle || operation->isBitwiseLogicOp() || opcode == Instruction::Add || opcode == Instruction::Sub ||
        opcode == Instruction::Mul)
      return builder_.CreateBinOp(opcode, lowBits(operation->getOperand(0), depth + 1),
                                  lowBits(operation->getOperand(1), depth + 1));
  }
  return builder_.CreateTrunc(builder_.vectorOf(index), builder_.wide(word));
}

Leaves Addresses::readablePerLane(const IndexedAddress& address) {
  Leaves& indices = laneIndices_[{address.index, builder_.GetInsertBlock()}];
  if (indices.empty()) {
    Value* index = address.index;
    if (builder_.mask())
      index = address.baseIsReadable ? builder_.CreateSelect(builder_.vectorOf(builder_.mask()), index,
                                                             Constant::getNullValue(index->getType()))
                                     : builder_.fillInactive(index);
    const LaneArray lanes = builder_.toMemory(index);
    for (unsigned lane = 0; lane < builder_.width(); ++lane)
      indices.push_back(builder_.CreateSExt(builder_.loadLane(lanes, builder_.getInt32(lane)), builder_.getInt64Ty()));
  }
  Leaves pointers;
  for (Value* index : indices) pointers.push_back(address.at(builder_, index));
  // The indices must not be reused: index 0 stood in for the inactive lanes, and may not be readable from another base.
  if (builder_.mask() && address.baseIsReadable) laneIndices_.erase({address.index, builder_.GetInsertBlock()});
  return pointers;
}

}  // namespace weft::compiler
