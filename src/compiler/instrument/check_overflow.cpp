#include "compiler/instrument/check_overflow.hpp"

#include <cmath>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/conversions.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

void add(BadResults& results, Instruction& operation, Value* isBad, Problem problem, std::string name) {
  results.add(operation, isBad,
              ConstantInt::get(Type::getInt32Ty(operation.getContext()), static_cast<uint32_t>(problem)),
              {.operation = std::move(name)});
}

std::string nameOfInteger(const Type& type, bool isSigned) {
  const unsigned bits = type.getScalarSizeInBits();
  return std::string(isSigned ? "" : "u") + (bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

// Tests with plain arithmetic rather than LLVM's overflow intrinsics, so that the test can be vectorized.
Value* overflows(IRBuilderBase& builder, Instruction& operation) {
  Value* a = operation.getOperand(0);
  Value* b = operation.getOperand(1);
  Type* type = operation.getType();
  if (operation.getOpcode() == Instruction::Mul && type->getScalarSizeInBits() == 32) {
    Type* wide = type->getWithNewBitWidth(64);
    Value* product = builder.CreateMul(builder.CreateSExt(a, wide), builder.CreateSExt(b, wide));
    return builder.CreateICmpNE(product, builder.CreateSExt(builder.CreateTrunc(product, type), wide));
  }
  if (operation.getOpcode() == Instruction::Mul) {
    // A product that has wrapped round is off by a multiple of 2^64, which is far more than a double's error.
    Type* real = type->getWithNewType(builder.getDoubleTy());
    Value* error = builder.CreateFSub(builder.CreateFMul(builder.CreateSIToFP(a, real), builder.CreateSIToFP(b, real)),
                                      builder.CreateSIToFP(builder.CreateMul(a, b), real));
    return builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, error), ConstantFP::get(real, 0x1p63));
  }
  const bool adds = operation.getOpcode() == Instruction::Add;
  Value* result = adds ? builder.CreateAdd(a, b) : builder.CreateSub(a, b);
  return builder.CreateIsNeg(builder.CreateAnd(builder.CreateXor(a, result), builder.CreateXor(b, adds ? result : a)));
}

void checkArithmetic(BadResults& results, Instruction& operation) {
  const unsigned opcode = operation.getOpcode();
  if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, opcode) || !operation.hasNoSignedWrap() ||
      operation.getType()->getScalarSizeInBits() < 32)
    return;
  IRBuilder<> builder(&operation);
  add(results, operation, overflows(builder, operation), Problem::SignedOverflow,
      opcode == Instruction::Add   ? "sum"
      : opcode == Instruction::Sub ? "difference"
                                   : "product");
  // With this flag the optimiser would take the overflow for impossible, and drop its test.
  operation.setHasNoSignedWrap(false);
}

void checkShortProduct(BadResults& results, CallInst& call) {
  constexpr uint64_t kValues = 1 << 24;
  IRBuilder<> builder(&call);
  const uint64_t bias = parameterTypes(*call.getCalledFunction()).front().isUnsigned ? 0 : kValues / 2;
  const auto isOutside = [&](unsigned index) {
    return builder.CreateICmpUGE(builder.CreateAdd(call.getArgOperand(index), ConstantInt::get(call.getType(), bias)),
                                 ConstantInt::get(call.getType(), kValues));
  };
  Value* first = isOutside(0);
  add(results, call, builder.CreateOr(first, isOutside(1)), Problem::OperandPast24Bits, builtinName(call).str());
}

void checkConversion(BadResults& results, Instruction& conversion, bool isSigned, Intrinsic::ID rounding) {
  IRBuilder<> builder(&conversion);
  Value* real = conversion.getOperand(0);
  if (real->getType()->getScalarSizeInBits() < 32)
    real = builder.CreateFPExt(real, real->getType()->getWithNewType(builder.getFloatTy()));
  Value* whole = builder.CreateUnaryIntrinsic(rounding, real);
  const double end = std::ldexp(1.0, static_cast<int>(conversion.getType()->getScalarSizeInBits()) - int{isSigned});
  Value* isBelow = builder.CreateFCmpULT(whole, ConstantFP::get(real->getType(), isSigned ? -end : 0));
  add(results, conversion,
      builder.CreateOr(isBelow, builder.CreateFCmpOGE(whole, ConstantFP::get(real->getType(), end))),
      Problem::ConversionOutOfRange, nameOfInteger(*conversion.getType(), isSigned));
}

}  // namespace

void checkOverflows(BadResults& results) {
  for (Instruction* operation : results.program()) {
    if (!operation->getType()->isIntOrIntVectorTy()) continue;
    const StringRef name = builtinName(*operation);
    if (const std::optional<OpenConversion> conversion = openConversionOf(*operation))
      checkConversion(results, *operation, conversion->isSigned, conversion->rounding);
    else if (name == "mul24" || name == "mad24")
      checkShortProduct(results, cast<CallInst>(*operation));
    else
      checkArithmetic(results, *operation);
  }
}

}  // namespace weft::compiler
