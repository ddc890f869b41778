#include "compiler/vectorizer/shared_atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/worker_copies.hpp"
#include "compiler/vectorizer/combine_lanes.hpp"

namespace weft::compiler {

using namespace llvm;

Constant* identityOf(AtomicRMWInst::BinOp operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor:
    case AtomicRMWInst::UMax: return Constant::getNullValue(type);
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin: return Constant::getAllOnesValue(type);
    case AtomicRMWInst::Max: return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case AtomicRMWInst::Min: return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case AtomicRMWInst::FAdd: return ConstantFP::getNegativeZero(type);
    default: return nullptr;
  }
}

std::optional<Leaves> widenSharedAtomic(WideBuilder& builder, Instruction& instruction) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !builder.isUniform(update->getPointerOperand())) return std::nullopt;
  const AtomicRMWInst::BinOp operation = update->getOperation();
  Value* neutral = identityOf(operation, builder.wide(update->getType()));
  // Combining real numbers changes how their sum rounds, which only a worker's copy does anyway.
  if (!neutral || (update->isFloatingPointOperation() && !updatesWorkerCopy(*update))) return std::nullopt;

  Value* running = builder.vectorOf(update->getValOperand());
  if (builder.mask()) running = builder.CreateSelect(builder.vectorOf(builder.mask()), running, neutral);
  const AtomicRMWInst::BinOp combine = operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation;
  for (unsigned distance = 1; distance < builder.width(); distance *= 2)
    running = buildAtomicRMWValue(combine, builder, running, shiftLanesUp(builder, running, distance, neutral));

  Instruction* once = update->clone();
  once->setOperand(1, builder.CreateExtractElement(running, builder.width() - 1));
  builder.Insert(once);
  return Leaves{
      buildAtomicRMWValue(operation, builder, builder.splat(once), shiftLanesUp(builder, running, 1, neutral))};
}

}  // namespace weft::compiler
