#include "compiler/instrument/updates.hpp"

#include "compiler/analysis/lane_facts.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 5;

bool isComputedFrom(const Value* value, const Value* place, unsigned depth = 0) {
  if (const auto* load = dyn_cast<LoadInst>(value)) return areSame(load->getPointerOperand(), place);
  const auto* source = dyn_cast<Instruction>(value);
  return source && depth < kMaxDepth &&
         any_of(
             source->operand_values(), [&](const Value* operand) { return isComputedFrom(operand, place, depth + 1); });
}

}  // namespace

void findUpdates(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations) {
  for (const MemoryOperation& operation : operations)
    if (const auto* store = dyn_cast<StoreInst>(operation.instruction))
      emitter.tables().sites[operation.accesses.front().site].updates =
          isComputedFrom(store->getValueOperand(), store->getPointerOperand());
}

}  // namespace weft::compiler
