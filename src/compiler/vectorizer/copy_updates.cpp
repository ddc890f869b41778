#include "compiler/vectorizer/copy_updates.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/worker_copies.hpp"
#include "compiler/vectorizer/shared_atomics.hpp"

namespace weft::compiler {

using namespace llvm;

bool widenCopyUpdate(WideBuilder& builder, Addresses& addresses, Instruction& instruction) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !updatesWorkerCopy(*update)) return false;
  const Shape shape = builder.shapeOf(update->getPointerOperand());
  if (!shape.isLinear() || shape.stride != update->getType()->getScalarSizeInBits() / 8) return false;
  Value* start = addresses.linearStart(update->getPointerOperand());
  if (!start) return false;

  Value* operand = builder.vectorOf(update->getValOperand());
  if (builder.mask())
    operand = builder.CreateSelect(builder.vectorOf(builder.mask()), operand,
                                   identityOf(update->getOperation(), operand->getType()));
  Value* old = builder.CreateAlignedLoad(operand->getType(), start, Align(1));
  builder.CreateAlignedStore(buildAtomicRMWValue(update->getOperation(), builder, old, operand), start, Align(1));
  return true;
}

}  // namespace weft::compiler
