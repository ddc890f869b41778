#include "compiler/vectorizer/integer_division.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

bool hasSign(Instruction::BinaryOps opcode) { return opcode == Instruction::SDiv || opcode == Instruction::SRem; }
bool wantsQuotient(Instruction::BinaryOps opcode) { return opcode == Instruction::SDiv || opcode == Instruction::UDiv; }

// Floats that hold the operands exactly, with bits to spare, never round a quotient up to the next whole number.
// Nor does a reciprocal that is too large by just enough to make up for its rounding.
// `shared` is the divisor as a scalar, if all lanes have the same.
Value* divideAsFloats(WideBuilder& builder, Instruction::BinaryOps opcode, Value* dividend, Value* divisor,
                      Value* shared) {
  Type* type = dividend->getType();
  const bool isShort = type->getScalarSizeInBits() <= 16;
  const bool isSigned = hasSign(opcode);
  Type* real = isShort ? builder.getFloatTy() : builder.getDoubleTy();
  const auto toReal = [&](Value* integer) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, integer,
                              integer->getType()->getWithNewType(real));
  };
  Value* ratio = toReal(dividend);
  Value* justOverOne = ConstantFP::get(real, 1 + (isShort ? 0x1p-20 : 0x1p-40));
  ratio = shared ? builder.CreateFMul(ratio, builder.splat(builder.CreateFDiv(justOverOne, toReal(shared))))
                 : builder.CreateFDiv(ratio, toReal(divisor));
  Value* quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (wantsQuotient(opcode)) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

// The high word of a 128-bit product. Vector units multiply 32 by 32 bits at most, so it is made of four such.
Value* multiplyHigh(WideBuilder& builder, Value* x, Value* y) {
  const auto low = [&](Value* word) { return builder.CreateAnd(word, UINT32_MAX); };
  const auto high = [&](Value* word) { return builder.CreateLShr(word, 32); };
  const auto multiplyAdd = [&](Value* a, Value* b, Value* c) { return builder.CreateAdd(builder.CreateMul(a, b), c); };
  Value* xLow = low(x);
  Value* xHigh = high(x);
  Value* yLow = low(y);
  Value* yHigh = high(y);
  Value* first = multiplyAdd(xHigh, yLow, high(builder.CreateMul(xLow, yLow)));
  Value* second = multiplyAdd(xLow, yHigh, low(first));
  Value* product = multiplyAdd(xHigh, yHigh, high(first));
  return builder.CreateAdd(product, high(second));
}

// One scalar division gives 2^64 / divisor, rounded down. The product with that is the quotient, or one less.
Value* divideByReciprocal(WideBuilder& builder, Instruction::BinaryOps opcode, Value* dividend, Value* shared) {
  const bool isSigned = hasSign(opcode);
  const auto magnitude = [&](Value* value) {
    return isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
  };
  shared = builder.CreateFreeze(shared);
  Value* scalarDivisor = builder.CreateBinaryIntrinsic(Intrinsic::umax, magnitude(shared), builder.getInt64(1));
  Value* reciprocal = builder.splat(builder.CreateUDiv(builder.getInt64(UINT64_MAX), scalarDivisor));
  Value* divisor = builder.splat(scalarDivisor);
  Value* whole = magnitude(dividend);
  Value* quotient = multiplyHigh(builder, whole, reciprocal);
  Value* remainder = builder.CreateSub(whole, builder.CreateMul(quotient, divisor));
  Value* isOneTooLow = builder.CreateSExt(builder.CreateICmpUGE(remainder, divisor), dividend->getType());

  Value* result = wantsQuotient(opcode) ? builder.CreateSub(quotient, isOneTooLow)
                                        : builder.CreateSub(remainder, builder.CreateAnd(divisor, isOneTooLow));
  if (!isSigned) return result;
  Value* sign =
      builder.CreateAShr(wantsQuotient(opcode) ? builder.CreateXor(dividend, builder.splat(shared)) : dividend, 63);
  return builder.CreateSub(builder.CreateXor(result, sign), sign);
}

}  // namespace

Value* divideLanes(WideBuilder& builder, const Instruction& division, Value* dividend, Value* divisor) {
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  Value* shared = division.getOperand(1);
  if (!builder.isUniform(shared) || shared->getType()->isVectorTy()) shared = nullptr;
  Type* type = dividend->getType();
  if (type->getScalarSizeInBits() <= 32) return divideAsFloats(builder, opcode, dividend, divisor, shared);

  dividend = builder.CreateFreeze(dividend);
  if (builder.mask())
    divisor = builder.CreateSelect(builder.vectorOf(builder.mask()), divisor, ConstantInt::get(type, 1));
  // Most 64-bit divisions are of a size_t that holds a small number.
  Value* highBits = builder.CreateLShr(builder.CreateOr(dividend, divisor), 31);
  const auto small = [&]() -> Leaves {
    const auto low = [&](Value* value) {
      return value ? builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(32)) : nullptr;
    };
    return {builder.CreateZExt(divideAsFloats(builder, wantsQuotient(opcode) ? Instruction::SDiv : Instruction::SRem,
                                              low(dividend), low(divisor), low(shared)),
                               type)};
  };
  const auto large = [&]() -> Leaves {
    if (shared && shared->getType()->isIntegerTy(64)) return {divideByReciprocal(builder, opcode, dividend, shared)};
    return {builder.CreateBinOp(opcode, dividend, divisor)};
  };
  return builder.choose(builder.CreateIsNull(builder.laneBits(builder.CreateIsNotNull(highBits))), small, large)
      .front();
}

}  // namespace weft::compiler
