#include "devices/cpu/passes/guard_division.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cpu {

using namespace llvm;

void guardDivision(Function& function) {
  for (Instruction& division : instructions(function)) {
    if (!division.isIntDivRem() || isSafeToSpeculativelyExecute(&division)) continue;
    IRBuilder<> builder(&division);
    Type* type = division.getType();
    // Frozen, so that an uninitialised operand is the same in the test and in the division.
    Value* divisor = builder.CreateFreeze(division.getOperand(1));
    Value* traps = builder.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Value* dividend = builder.CreateFreeze(division.getOperand(0));
      Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
      Value* isLowest = builder.CreateICmpEQ(dividend, lowest);
      Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
      traps = builder.CreateOr(traps, builder.CreateAnd(isLowest, isMinusOne));
      division.setOperand(0, dividend);
    }
    division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
  }
}

}  // namespace weft::cpu
