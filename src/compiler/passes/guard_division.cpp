#include "compiler/passes/guard_division.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler {

using namespace llvm;

void guardDivision(Function& function) {
  for (Instruction& division : instructions(function)) {
    if (!division.isIntDivRem() || isSafeToSpeculativelyExecute(&division)) continue;
    IRBuilder<> builder(&division);
    Type* type = division.getType();
    // Frozen, so that an uninitialised divisor is the same in the test and in the division. The dividend is not
    // tested, so a divisor that all lanes share stays shared.
    Value* divisor = builder.CreateFreeze(division.getOperand(1));
    Value* mayTrap = builder.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
      mayTrap = builder.CreateOr(mayTrap, isMinusOne);
      Value* dividend = division.getOperand(0);
      if (division.getOpcode() == Instruction::SDiv)
        division.setOperand(0, builder.CreateSelect(isMinusOne, builder.CreateNeg(dividend), dividend));
    }
    division.setOperand(1, builder.CreateSelect(mayTrap, ConstantInt::get(type, 1), divisor));
  }
}

}  // namespace weft::compiler
