#include "compiler/instrument/check_division.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
namespace {

using namespace llvm;

void checkComponent(CheckEmitter& emitter, Instruction& division, uint32_t site, int component) {
  IRBuilder<> builder(&division);
  const auto operand = [&](unsigned index) {
    return component < 0 ? division.getOperand(index)
                         : builder.CreateExtractElement(division.getOperand(index), component);
  };
  Value* divisor = operand(1);
  Value* which = ConstantInt::getSigned(builder.getInt64Ty(), component);
  emitter.reportIf(builder, builder.CreateIsNull(divisor), Problem::DivisionByZero, site, {.first = which});
  if (division.getOpcode() != Instruction::SDiv && division.getOpcode() != Instruction::SRem) return;

  Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(divisor->getType()));
  if (isMinusOne == builder.getFalse()) return;
  const APInt lowest = APInt::getSignedMinValue(divisor->getType()->getIntegerBitWidth());
  Value* isLowest = builder.CreateICmpEQ(operand(0), builder.getInt(lowest));
  emitter.reportIf(builder, builder.CreateAnd(isMinusOne, isLowest), Problem::DivisionOverflow, site,
                   {.first = which, .second = builder.getInt(lowest.sextOrTrunc(64))});
}

}  // namespace

void checkDivisions(CheckEmitter& emitter) {
  SmallVector<Instruction*> divisions;
  for (Instruction& instruction : instructions(emitter.entry()))
    if (instruction.isIntDivRem()) divisions.push_back(&instruction);
  for (Instruction* division : divisions) {
    const uint32_t site = emitter.addSite(*division);
    const auto* vector = dyn_cast<FixedVectorType>(division->getType());
    if (!vector) checkComponent(emitter, *division, site, -1);
    for (unsigned component = 0; vector && component < vector->getNumElements(); ++component)
      checkComponent(emitter, *division, site, component);
  }
}

}  // namespace weft::compiler
