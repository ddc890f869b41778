#include "compiler/passes/stream_stores.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Each stream holds one of the CPU's few write-combining buffers, and is fast only if it fills whole lines.
constexpr size_t kMaxStreams = 4;
constexpr uint64_t kLineBytes = 64;

void stream(StoreInst& store) {
  IRBuilder<> builder(&store);
  Value* address = builder.CreatePtrToInt(store.getPointerOperand(), builder.getInt64Ty());
  Instruction* aligned = nullptr;
  Instruction* unaligned = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNull(builder.CreateAnd(address, kLineBytes - 1)), store.getIterator(),
                                &aligned, &unaligned);
  store.clone()->insertBefore(unaligned->getIterator());
  store.moveBefore(aligned->getIterator());
  store.setAlignment(Align(kLineBytes));
  store.setMetadata(LLVMContext::MD_nontemporal,
                    MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
}

}  // namespace

bool streamStores(Function& entry, AAResults& aliasing) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  SmallVector<StoreInst*> stores;
  SmallVector<const Instruction*> reads;
  for (Instruction& instruction : instructions(entry)) {
    // Either lets another work-item wait for the data.
    if (markerOf(instruction) == Marker::Barrier || instruction.isAtomic()) return false;
    if (instruction.mayReadFromMemory()) reads.push_back(&instruction);
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store && store->isSimple() && store->getPointerAddressSpace() == kGlobalSpace &&
        !loops.getLoopFor(store->getParent()) &&
        entry.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) % kLineBytes == 0)
      stores.push_back(store);
  }
  if (stores.size() > kMaxStreams) return false;
  erase_if(stores, [&](const StoreInst* store) {
    const MemoryLocation object = MemoryLocation::getBeforeOrAfter(store->getPointerOperand());
    return any_of(reads, [&](const Instruction* read) { return isRefSet(aliasing.getModRefInfo(read, object)); });
  });
  for (StoreInst* store : stores) stream(*store);
  return !stores.empty();
}

void fenceStreams(Function& entry) {
  for (BasicBlock& block : entry)
    if (isa<ReturnInst>(block.getTerminator())) {
      IRBuilder<> builder(block.getTerminator());
      fenceStreamingStores(builder);
    }
}

}  // namespace weft::compiler
