#include "compiler/vectorizer/group_lanes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "compiler/analysis/group_uniformity.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/values.hpp"
#include "compiler/analysis/written_memory.hpp"
#include "compiler/passes/entry_function.hpp"
#include "compiler/passes/generic_pointers.hpp"
#include "compiler/vectorizer/block_moves.hpp"
#include "compiler/vectorizer/interleave.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

bool isLocalPointer(const Value* value) {
  return value->getType()->isPtrOrPtrVectorTy() && value->getType()->getPointerAddressSpace() == kLocalSpace;
}

// Every local pointer must come from the start of local memory by steps that can be seen, and go only to accesses.
bool keepsLocalPointersInSight(const Instruction& instruction) {
  if (passesPointerOn(instruction) || isa<ICmpInst>(instruction)) return true;
  if (isLocalPointer(&instruction)) return isLaunchConstant(instruction);
  if (none_of(instruction.operand_values(), isLocalPointer)) return true;
  // Code that reads volatile local memory counts on neighbouring work-items running in step.
  if (instruction.isVolatile()) return false;
  if (isa<LoadInst, StoreInst>(instruction))
    return canInterleave(instruction) && !getLoadStoreType(&instruction)->isPointerTy();
  return isa<AtomicRMWInst, AtomicCmpXchgInst, PtrToIntInst>(instruction) || isExpandable(instruction);
}

}  // namespace

// If part of a group may return early, the gangs would not agree on which lanes wait at which barrier.
bool canRunGroupsAsLanes(Function& entry, AAResults& aliasing) {
  if (!all_of(instructions(entry), keepsLocalPointersInSight) || hasGenericPointers(entry)) return false;
  markUnchangingLoads(entry, aliasing);
  const GroupUniformity uniformity(entry);
  return all_of(findMarkers(entry, Marker::Barrier),
                [&](const CallInst* barrier) { return uniformity.isUniform(*barrier->getParent()); });
}

void interleaveLocalMemory(Function& entry, unsigned width) {
  if (!all_of(instructions(entry), keepsLocalPointersInSight))
    reportFatalInternalError("local memory is used in a way that cannot be interleaved");
  expandBlockMoves(entry);
  // No two lanes share a word of local memory.
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || !isLocalPointer(instruction.getOperand(0))) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
      lowerAtomicRMWInst(update);
    else
      lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&instruction));
  }
  SmallVector<Instruction*> starts;
  SmallVector<Instruction*> accesses;
  for (Instruction& instruction : instructions(entry)) {
    if (isLocalPointer(&instruction) && isLaunchConstant(instruction))
      starts.push_back(&instruction);
    else if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(&instruction) == kLocalSpace)
      accesses.push_back(&instruction);
  }
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  Value* start = loadContextField(builder, builder.getPtrTy(kLocalSpace), offsetof(WorkContext, localMemory));
  for (Instruction* other : starts) other->replaceAllUsesWith(start);
  Value* lane = builder.CreateZExt(createMarker(builder, Marker::Lane), builder.getInt64Ty());
  interleaveCopies(*cast<Instruction>(start), accesses, lane, width);
}

}  // namespace weft::compiler
