#include "compiler/passes/gpu_conversions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/conversions.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A cast to a char saturates as one to a short does, and keeps the low byte. A NaN gives 0, or with 64 bits on either
// side the highest bit alone.
Value* converted(Instruction& instruction, const OpenConversion& conversion) {
  IRBuilder<> builder(&instruction);
  Value* real = instruction.getOperand(0);
  Type* type = instruction.getType();
  const unsigned bits = std::max(type->getScalarSizeInBits(), conversion.isCast ? 16U : 8U);
  Type* wide = type->getWithNewBitWidth(std::max(bits, 32U));
  if (real->getType()->getScalarSizeInBits() < 32)
    real = builder.CreateFPExt(real, type->getWithNewType(builder.getFloatTy()));
  if (conversion.rounding != Intrinsic::trunc) real = builder.CreateUnaryIntrinsic(conversion.rounding, real);
  Value* result =
      builder.CreateIntrinsic(wide, conversion.isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {real});
  const auto limit = [&](Intrinsic::ID choice, int64_t bound) {
    result = builder.CreateBinaryIntrinsic(choice, result, ConstantInt::getSigned(wide, bound));
  };
  if (bits < 32 && conversion.isSigned) {
    limit(Intrinsic::smax, minIntN(bits));
    limit(Intrinsic::smin, maxIntN(bits));
  } else if (bits < 32) {
    limit(Intrinsic::umin, maxIntN(bits + 1));
  }
  if (bits == 64 || real->getType()->getScalarSizeInBits() == 64)
    result = builder.CreateSelect(builder.CreateFCmpUNO(real, real), ConstantInt::get(wide, uint64_t{1} << (bits - 1)),
                                  result);
  return builder.CreateTrunc(result, type);
}

}  // namespace

void convertAsGpu(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (const std::optional<OpenConversion> conversion = openConversionOf(instruction)) {
      instruction.replaceAllUsesWith(converted(instruction, *conversion));
      instruction.eraseFromParent();
    }
}

}  // namespace weft::compiler
