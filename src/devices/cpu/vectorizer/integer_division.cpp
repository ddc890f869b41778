#include "devices/cpu/vectorizer/integer_division.hpp"

namespace weft::cpu {

using namespace llvm;

// Floats that hold the operands exactly, with bits to spare, never round a quotient up to the next whole number.
// Nor does a reciprocal that is too large by just enough to make up for its rounding.
Value* divideLanes(WideBuilder& builder, const Instruction& division, Value* dividend, Value* divisor) {
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  Type* type = dividend->getType();
  const unsigned bits = type->getScalarSizeInBits();
  if (bits > 32) {
    if (builder.mask())
      divisor = builder.CreateSelect(builder.vectorOf(builder.mask()), divisor, ConstantInt::get(type, 1));
    return builder.CreateBinOp(opcode, builder.CreateFreeze(dividend), divisor);
  }
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Type* real = bits <= 16 ? builder.getFloatTy() : builder.getDoubleTy();
  const auto toReal = [&](Value* integer) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, integer,
                              integer->getType()->getWithNewType(real));
  };
  Value* ratio = nullptr;
  if (Value* shared = division.getOperand(1); builder.isUniform(shared) && !shared->getType()->isVectorTy()) {
    Value* justOverOne = ConstantFP::get(real, 1 + (bits <= 16 ? 0x1p-20 : 0x1p-40));
    ratio = builder.CreateFMul(toReal(dividend), builder.splat(builder.CreateFDiv(justOverOne, toReal(shared))));
  } else {
    Value* numerator = toReal(dividend);
    ratio = builder.CreateFDiv(numerator, toReal(divisor));
  }
  Value* quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

}  // namespace weft::cpu
