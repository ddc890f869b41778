#include "compiler/vectorizer/shared_atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/worker_copies.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// The operand that changes nothing, for the operations that can be combined.
std::optional<APInt> identityOf(AtomicRMWInst::BinOp operation, unsigned bits) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor:
    case AtomicRMWInst::UMax: return APInt::getZero(bits);
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin: return APInt::getAllOnes(bits);
    case AtomicRMWInst::Max: return APInt::getSignedMinValue(bits);
    case AtomicRMWInst::Min: return APInt::getSignedMaxValue(bits);
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Leaves> widenSharedAtomic(WideBuilder& builder, Instruction& instruction) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !builder.isUniform(update->getPointerOperand())) return std::nullopt;
  const AtomicRMWInst::BinOp operation = update->getOperation();
  const std::optional<APInt> identity = identityOf(operation, update->getType()->getScalarSizeInBits());
  // Combining real numbers changes how their sum rounds, which a worker's copy does anyway.
  const bool addsReals = operation == AtomicRMWInst::FAdd && updatesWorkerCopy(*update);
  if (!identity && !addsReals) return std::nullopt;

  Type* type = builder.wide(update->getType());
  Value* neutral = addsReals ? ConstantFP::getNegativeZero(type) : ConstantInt::get(type, *identity);
  const auto fromLanesBelow = [&](Value* vector, unsigned distance) {
    SmallVector<int, 16> sources;
    for (unsigned lane = 0; lane < builder.width(); ++lane)
      sources.push_back(lane < distance ? builder.width() + lane : lane - distance);
    return builder.CreateShuffleVector(vector, neutral, sources);
  };
  Value* running = builder.vectorOf(update->getValOperand());
  if (builder.mask()) running = builder.CreateSelect(builder.vectorOf(builder.mask()), running, neutral);
  const AtomicRMWInst::BinOp combine = operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation;
  for (unsigned distance = 1; distance < builder.width(); distance *= 2)
    running = buildAtomicRMWValue(combine, builder, running, fromLanesBelow(running, distance));

  Instruction* once = update->clone();
  once->setOperand(1, builder.CreateExtractElement(running, builder.width() - 1));
  builder.Insert(once);
  return Leaves{buildAtomicRMWValue(operation, builder, builder.splat(once), fromLanesBelow(running, 1))};
}

}  // namespace weft::compiler
