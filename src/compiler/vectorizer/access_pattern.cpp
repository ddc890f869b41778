#include "compiler/vectorizer/access_pattern.hpp"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

Address lowAddressOf(Instruction& access) {
  return Address::of(getLoadStorePointerOperand(&access), access.getDataLayout()).lowWord();
}

int64_t accessBytes(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

LaneOrder laneOrder(const Instruction& access, const Shape& pointerShape) {
  if (!pointerShape.isLinear()) return LaneOrder::Apart;
  if (pointerShape.stride == 0) return LaneOrder::Same;
  return pointerShape.stride == accessBytes(access) ? LaneOrder::Adjacent : LaneOrder::Apart;
}

}  // namespace weft::compiler
