#include "compiler/vectorizer/shape.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <bit>

#include "compiler/analysis/address.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kAllBits = Shape::kAllBits;

// Strides wrap as the values do.
int64_t wrappingSum(int64_t a, int64_t b) { return static_cast<uint64_t>(a) + static_cast<uint64_t>(b); }
int64_t wrappingProduct(int64_t a, int64_t b) { return static_cast<uint64_t>(a) * static_cast<uint64_t>(b); }
unsigned trailingZeros(int64_t value) { return std::countr_zero(static_cast<uint64_t>(value)); }

Shape sum(const Shape& a, const Shape& b) {
  return Shape::linear(wrappingSum(a.stride, b.stride), std::min(a.exactBits, b.exactBits),
                       std::min(a.zeroBits, b.zeroBits));
}

Shape scaled(const Shape& a, int64_t factor) {
  const unsigned shift = trailingZeros(factor);
  return Shape::linear(wrappingProduct(a.stride, factor), a.hasScalar() ? a.exactBits + shift : 0, a.zeroBits + shift);
}

// For operations that mostly pass one operand through, such as a clamp.
Shape likeEither(const Shape& a, const Shape& b) {
  if (a.isLinear() && b.isLinear() && wrappingSum(a.stride, b.stride) == 0)
    return Shape::guess(std::max(a.stride, b.stride));  // an index that is mirrored at an edge
  if (!a.isLinear() || !b.isLinear() || (a.stride != 0 && b.stride != 0 && a.stride != b.stride))
    return Shape::varying();
  return Shape::guess(a.stride != 0 ? a.stride : b.stride);
}

// The rules for integers and pointers whose operands are all linear.
class LinearRules {
 public:
  LinearRules(const Instruction& instruction, unsigned width, function_ref<Shape(const Value*)> shapeOf)
      : instruction_(instruction), width_(width), shapeOf_(shapeOf), bits_(bitsOf(instruction.getOperand(0))) {}

  Shape result() const {
    const Shape a = operand(0);
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return sum(a, operand(1));
      case Instruction::Sub: return sum(a, scaled(operand(1), -1));
      case Instruction::Or:
        return cast<PossiblyDisjointInst>(instruction_).isDisjoint() ? sum(a, operand(1)) : likeEither(a, operand(1));
      case Instruction::Xor: return constant() == -1 ? sum(scaled(a, -1), Shape::uniform()) : likeEither(a, operand(1));
      case Instruction::And: return constant() ? masked(a, *constant()) : likeEither(a, operand(1));
      case Instruction::Mul: return constant() ? scaled(a, *constant()) : ofUniformGuesses();
      case Instruction::Shl: return shift() ? scaled(a, uint64_t{1} << *shift()) : ofUniformGuesses();
      case Instruction::LShr:
      case Instruction::AShr: return shift() ? shiftedRight(a, *shift()) : quotient(a);
      case Instruction::UDiv: return dividesByBlocks(a) ? Shape::uniform() : quotient(a);
      case Instruction::SDiv: return quotient(a);
      case Instruction::URem:
        if (dividesByBlocks(a))
          return Shape::linear(a.stride, kAllBits, std::min<unsigned>(a.zeroBits, divisorZeros()));
        [[fallthrough]];
      case Instruction::SRem: return operand(1).isUniform() ? Shape::guess(a.stride) : Shape::varying();
      case Instruction::ZExt:
      case Instruction::SExt: return extended(a, bits_);
      case Instruction::Trunc:
      case Instruction::Freeze:
      case Instruction::PtrToInt:
      case Instruction::AddrSpaceCast: return a;
      case Instruction::GetElementPtr: return address(a);
      case Instruction::Call:
        if (cast<CallInst>(instruction_).getIntrinsicID() == Intrinsic::abs) return likeEither(a, scaled(a, -1));
        return isa<MinMaxIntrinsic>(instruction_) ? likeEither(a, operand(1)) : Shape::varying();
      default: return Shape::varying();
    }
  }

  // Whole blocks lie on one side of a bound that is itself a multiple of the block.
  bool comparesAlike() const {
    const CmpInst::Predicate predicate = cast<ICmpInst>(instruction_).getUnsignedPredicate();
    Shape bound = operand(1);
    if (predicate == CmpInst::ICMP_UGT && constant())
      bound = Shape::uniform(trailingZeros(wrappingSum(*constant(), 1)));
    else if (predicate != CmpInst::ICMP_ULT && predicate != CmpInst::ICMP_UGE)
      return false;
    return bound.isUniform() && operand(0).staysInBlock(width_, bits_) && blockBits(operand(0)) <= bound.zeroBits;
  }

 private:
  static unsigned bitsOf(const Value* value) {
    return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : kAllBits;
  }
  Shape operand(unsigned index) const { return shapeOf_(instruction_.getOperand(index)); }
  std::optional<int64_t> constant() const {
    const auto* value = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return value ? value->getValue().trySExtValue() : std::nullopt;
  }
  std::optional<unsigned> shift() const {
    if (constant() >= 0 && constant() < std::min(bits_, kAllBits)) return *constant();
    return std::nullopt;
  }
  unsigned blockBits(const Shape& a) const { return std::bit_width(static_cast<uint64_t>(a.stride) * (width_ - 1)); }
  unsigned divisorZeros() const { return constant() > 0 ? trailingZeros(*constant()) : 0; }
  bool dividesByBlocks(const Shape& a) const { return a.staysInBlock(width_, bits_) && blockBits(a) <= divisorZeros(); }

  Shape ofUniformGuesses() const {
    return operand(0).stride == 0 && operand(1).stride == 0 ? Shape::guess(0) : Shape::varying();
  }
  // As in `row = id / columns`, which neighbours mostly share.
  Shape quotient(const Shape& a) const {
    return operand(1).isUniform() && (a.stride == 0 || a.stride == 1) ? Shape::guess(0) : Shape::varying();
  }

  Shape extended(const Shape& a, unsigned fromBits) const {
    if (a.isUniform() || a.staysInBlock(width_, fromBits)) return a;
    return Shape::linear(a.stride, std::min<unsigned>(a.exactBits, fromBits), a.zeroBits);
  }

  Shape masked(const Shape& a, int64_t mask) const {
    const uint64_t laneBits =
        a.stride > 0 ? maskTrailingOnes<uint64_t>(blockBits(a)) & maskTrailingZeros<uint64_t>(trailingZeros(a.stride))
                     : 0;
    const unsigned zeros = std::max<unsigned>(a.zeroBits, trailingZeros(mask));
    if (a.staysInBlock(width_, bits_)) {
      if ((mask & laneBits) == laneBits) return Shape::linear(a.stride, kAllBits, zeros);
      if ((mask & laneBits) == 0) return Shape::uniform(zeros);
    }
    // Bits below the stride's lowest are the same in all lanes, so only those above it need to survive.
    const unsigned kept = std::countr_one(mask | maskTrailingOnes<uint64_t>(trailingZeros(a.stride)));
    if ((mask & laneBits) == laneBits) return Shape::linear(a.stride, std::min<unsigned>(a.exactBits, kept), zeros);
    return (mask & laneBits) == 0 ? Shape::guess(0) : Shape::varying();
  }

  Shape shiftedRight(const Shape& a, unsigned count) const {
    const bool inBlock = a.staysInBlock(width_, bits_);
    const auto lessCount = [&](unsigned bits) { return bits > count ? bits - count : 0; };
    if (trailingZeros(a.stride) >= count) {
      const unsigned exact = inBlock ? kAllBits : lessCount(std::min<unsigned>(a.exactBits, bits_));
      return Shape::linear(a.stride >> count, exact, lessCount(a.zeroBits));
    }
    if (a.stride < 0 || blockBits(a) > count) return Shape::varying();
    return inBlock ? Shape::uniform(lessCount(a.zeroBits)) : Shape::guess(0);
  }

  Shape address(Shape total) const {
    for (const auto [index, scale] :
         Address::ofStep(cast<GEPOperator>(instruction_), instruction_.getDataLayout()).terms)
      total = sum(total, scaled(extended(shapeOf_(index), bitsOf(index)), scale));
    return sum(total, Shape::uniform());
  }

  const Instruction& instruction_;
  unsigned width_;
  function_ref<Shape(const Value*)> shapeOf_;
  unsigned bits_;
};

unsigned zeroBitsOfUniform(const Instruction& instruction, function_ref<Shape(const Value*)> shapeOf) {
  if (!instruction.getType()->isIntegerTy() || instruction.getNumOperands() == 0) return 0;
  const unsigned a = shapeOf(instruction.getOperand(0)).zeroBits;
  if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(instruction)) return a;
  if (!instruction.isBinaryOp()) return 0;
  const unsigned b = shapeOf(instruction.getOperand(1)).zeroBits;
  switch (instruction.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::URem: return std::min(a, b);
    case Instruction::And: return std::max(a, b);
    case Instruction::Mul: return a + b;
    case Instruction::Shl: {
      const auto* count = dyn_cast<ConstantInt>(instruction.getOperand(1));
      return a + (count ? count->getLimitedValue(kAllBits) : 0);
    }
    default: return 0;
  }
}

std::optional<Shape> shapeOfMarker(const Instruction& instruction, const VectorTarget& target,
                                   function_ref<Shape(const Value*)> shapeOf) {
  switch (markerOf(instruction)) {
    case Marker::None: return std::nullopt;
    case Marker::Lane: return Shape::linear(1, kAllBits, kAllBits);
    case Marker::Pin: return shapeOf(instruction.getOperand(0));
    case Marker::Gang: {
      const bool alongLanes =
          !target.lanes.acrossGroups && cast<ConstantInt>(instruction.getOperand(0))->equalsInt(target.lanes.dimension);
      return Shape::uniform(alongLanes ? std::countr_zero(target.width) : 0);
    }
    default: return Shape::uniform();
  }
}

Shape shapeOfCollective(const Instruction& call, unsigned width, function_ref<Shape(const Value*)> shapeOf) {
  switch (collectiveOf(call)) {
    case Collective::Shuffle: {
      const Shape word = shapeOf(call.getOperand(0));
      const Shape lane = shapeOf(call.getOperand(1));
      if (word.kind == Shape::Kind::Unknown || lane.kind == Shape::Kind::Unknown) return {};
      return word.isUniform() || lane.isUniform() ? Shape::uniform() : Shape::varying();
    }
    case Collective::Reduce: {
      const auto* cluster = dyn_cast<ConstantInt>(call.getOperand(2));
      return cluster && cluster->uge(width) ? Shape::uniform() : Shape::varying();
    }
    case Collective::Scan: return Shape::varying();
    default: return Shape::uniform();
  }
}

// Doing these once is not the same as doing them for each lane, even with the same operands.
bool happensPerLane(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return true;
  return isa<CallInst>(instruction) && !isa<MemIntrinsic>(instruction) && instruction.mayWriteToMemory();
}

Shape shapeOfSelect(const SelectInst& select, function_ref<Shape(const Value*)> shapeOf) {
  const Shape a = shapeOf(select.getTrueValue());
  const Shape b = shapeOf(select.getFalseValue());
  if (shapeOf(select.getCondition()).isUniform()) return a.stride == b.stride ? a.meet(b) : likeEither(a, b);
  return a.stride == 0 && b.stride == 0 ? Shape::varying() : likeEither(a, b);
}

}  // namespace

Shape Shape::linear(int64_t stride, unsigned exactBits, unsigned zeroBits) {
  exactBits = std::min(exactBits, kAllBits);
  return {Kind::Linear, static_cast<uint8_t>(exactBits), static_cast<uint8_t>(std::min(zeroBits, exactBits)), stride};
}

bool Shape::staysInBlock(unsigned width, unsigned bits) const {
  if (!isExact() || stride <= 0 || stride > INT32_MAX) return false;
  return std::cmp_less_equal(std::bit_width(static_cast<uint64_t>(stride) * (width - 1)),
                             std::min<unsigned>(zeroBits, bits - 1));
}

Shape Shape::meet(const Shape& other) const {
  if (kind == Kind::Unknown) return other;
  if (other.kind == Kind::Unknown) return *this;
  if (!isLinear() || !other.isLinear() || stride != other.stride) return varying();
  return linear(stride, std::min(exactBits, other.exactBits), std::min(zeroBits, other.zeroBits));
}

Shape shapeOfResult(const Instruction& instruction, const VectorTarget& target,
                    function_ref<Shape(const Value*)> shapeOf) {
  if (const std::optional<Shape> shape = shapeOfMarker(instruction, target, shapeOf)) return *shape;
  if (isCollective(instruction)) return shapeOfCollective(instruction, target.width, shapeOf);
  if (happensPerLane(instruction)) return Shape::varying();

  bool allUniform = true;
  bool allLinear = true;
  for (const Value* operand : instruction.operand_values()) {
    const Shape shape = shapeOf(operand);
    if (shape.kind == Shape::Kind::Unknown) return {};
    allUniform &= shape.isUniform();
    allLinear &= shape.isLinear();
  }
  if (allUniform) return Shape::uniform(zeroBitsOfUniform(instruction, shapeOf));
  if (allLinear && isa<ICmpInst>(instruction) && LinearRules(instruction, target.width, shapeOf).comparesAlike())
    return Shape::uniform();

  const Type* type = instruction.getType();
  const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : type->isPointerTy() ? kAllBits : 0;
  if (bits < 8 || bits > kAllBits) return Shape::varying();
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) return shapeOfSelect(*select, shapeOf);
  if (!allLinear) return Shape::varying();
  const Shape shape = LinearRules(instruction, target.width, shapeOf).result();
  if (!shape.isLinear()) return shape;
  return Shape::linear(SignExtend64(shape.stride, bits), shape.exactBits >= bits ? kAllBits : shape.exactBits,
                       shape.zeroBits);
}

}  // namespace weft::compiler
