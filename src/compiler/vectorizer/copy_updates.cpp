#include "compiler/vectorizer/copy_updates.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/worker_copies.hpp"
#include "compiler/vectorizer/shared_atomics.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Keeps the inactive lanes well within the gap that surrounds a copy.
constexpr uint64_t kMaxScale = 1024;

Value* operandOrIdentity(WideBuilder& builder, AtomicRMWInst& update) {
  Value* operand = builder.vectorOf(update.getValOperand());
  if (!builder.mask()) return operand;
  return builder.CreateSelect(builder.vectorOf(builder.mask()), operand,
                              identityOf(update.getOperation(), operand->getType()));
}

void applyPlainly(WideBuilder& builder, AtomicRMWInst::BinOp operation, Value* address, Value* operand) {
  Value* old = builder.CreateAlignedLoad(operand->getType(), address, Align(1));
  builder.CreateAlignedStore(buildAtomicRMWValue(operation, builder, old, operand), address, Align(1));
}

}  // namespace

bool widenCopyUpdate(WideBuilder& builder, Addresses& addresses, Instruction& instruction) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !updatesWorkerCopy(*update)) return false;
  Value* pointer = update->getPointerOperand();
  const int64_t bytes = update->getType()->getScalarSizeInBits() / 8;
  if (const Shape shape = builder.shapeOf(pointer); shape.isLinear() && shape.stride == bytes) {
    if (Value* start = addresses.linearStart(pointer)) {
      applyPlainly(builder, update->getOperation(), start, operandOrIdentity(builder, *update));
      return true;
    }
  }
  if (!builder.mask()) return false;

  // Each inactive lane takes an element of its own near an active lane's, so that it need not wait for another's store.
  const IndexedAddress address = addresses.indexed(pointer);
  const auto scale = static_cast<int64_t>(address.scale);
  if (address.scale > kMaxScale || (scale % bytes != 0 && bytes % scale != 0)) return false;
  Value* steps = builder.steps(address.index->getType()->getScalarType(), std::max<int64_t>(bytes / scale, 1));
  Value* nearby = builder.CreateXor(builder.fillInactive(address.index), steps);
  const LaneArray indices =
      builder.toMemory(builder.CreateSelect(builder.vectorOf(builder.mask()), address.index, nearby));
  const LaneArray operands = builder.toMemory(operandOrIdentity(builder, *update));
  for (unsigned i = 0; i < builder.width(); ++i) {
    Value* lane = builder.getInt32(i);
    Value* element = address.at(builder, builder.loadLane(indices, lane));
    applyPlainly(builder, update->getOperation(), element, builder.loadLane(operands, lane));
  }
  return true;
}

}  // namespace weft::compiler
