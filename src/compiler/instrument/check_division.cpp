#include "compiler/instrument/check_division.hpp"

namespace weft::compiler {

using namespace llvm;

void checkDivisions(BadResults& results) {
  for (Instruction* division : results.program()) {
    if (!division->isIntDivRem()) continue;
    IRBuilder<> builder(division);
    Value* divisor = division->getOperand(1);
    Type* type = division->getType();
    Value* isZero = builder.CreateIsNull(divisor);
    Value* isBad = isZero;
    if (division->getOpcode() == Instruction::SDiv || division->getOpcode() == Instruction::SRem) {
      Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
      Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
      if (isMinusOne != Constant::getNullValue(isMinusOne->getType()))
        isBad = builder.CreateOr(isZero,
                                 builder.CreateAnd(isMinusOne, builder.CreateICmpEQ(division->getOperand(0), lowest)));
    }
    const auto code = [&](Problem problem) {
      return ConstantInt::get(type->getWithNewBitWidth(32), static_cast<uint32_t>(problem));
    };
    results.add(*division, isBad,
                builder.CreateSelect(isZero, code(Problem::DivisionByZero), code(Problem::DivisionOverflow)));
  }
}

}  // namespace weft::compiler
