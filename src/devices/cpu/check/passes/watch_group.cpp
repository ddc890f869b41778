#include "devices/cpu/check/passes/watch_group.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "devices/cpu/check/passes/notes.hpp"
#include "devices/cpu/common/address_spaces.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

// Not so a loop of gotos, of which two may share one head. Inlining gives each `continue` a mark of its own, and
// Loop::getLoopID then sees none.
bool isLoopStatement(const Loop& loop) {
  return any_of(predecessors(loop.getHeader()), [&](const BasicBlock* from) {
    return loop.contains(from) && from->getTerminator()->hasMetadata(LLVMContext::MD_loop);
  });
}

// Gives a block a number that differs from one turn of the loops around it to another.
class LoopTurns {
 public:
  explicit LoopTurns(Function& function) : loops_(DominatorTree(function)) {}

  Value* at(IRBuilderBase& builder) {
    constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
    Value* turns = builder.getInt64(0);
    for (const Loop* loop = loops_.getLoopFor(builder.GetInsertBlock()); loop; loop = loop->getParentLoop())
      if (isLoopStatement(*loop))
        turns = builder.CreateAdd(builder.CreateMul(turns, builder.getInt64(kSpread)), counterOf(*loop));
    return turns;
  }

 private:
  Value* counterOf(const Loop& loop) {
    Value*& counter = counters_[&loop];
    if (counter) return counter;
    BasicBlock* head = loop.getHeader();
    IRBuilder<> builder(head, head->getFirstNonPHIIt());
    PHINode* done = builder.CreatePHI(builder.getInt64Ty(), 2);
    counter = builder.CreateAdd(done, builder.getInt64(1));
    for (BasicBlock* from : predecessors(head))
      done->addIncoming(loop.contains(from) ? counter : builder.getInt64(0), from);
    return counter;
  }

  LoopInfo loops_;
  DenseMap<const Loop*, Value*> counters_;
};

void surround(CheckEmitter& emitter, LoopTurns& turns, CallInst& barrier, uint32_t site) {
  IRBuilder<> builder(&barrier);
  emitter.call(builder, kCheckArrive, builder.getVoidTy(), site, {barrier.getArgOperand(0), turns.at(builder)});
  builder.SetInsertPoint(barrier.getNextNode());
  builder.SetCurrentDebugLocation(barrier.getDebugLoc());
  emitter.call(builder, kCheckResume, builder.getVoidTy(), site);
}

// The source's site follows the target's.
void replaceCopy(CheckEmitter& emitter, CallInst& copy, ArrayRef<MemoryAccess> sides) {
  IRBuilder<> builder(&copy);
  Type* word = builder.getInt64Ty();
  SmallVector<Value*> operands;  // AsyncCopyOperands
  for (const MemoryAccess& side : sides) {
    const bool isStrided = copy.arg_size() == 5 && side.space() != kLocalSpace;
    operands.append({builder.CreatePtrToInt(side.pointer, word), builder.CreateZExt(side.provenance.object, word),
                     side.provenance.offset, isStrided ? copy.getArgOperand(3) : builder.getInt64(1)});
  }
  operands.append({copy.getArgOperand(2), builder.CreatePtrToInt(copy.getArgOperand(copy.arg_size() - 1), word)});
  for (const auto [index, operand] : enumerate(operands))
    builder.CreateStore(operand, builder.CreateConstInBoundsGEP1_64(word, emitter.staging(), index));
  Value* event = emitter.call(builder, kCheckAsyncCopy, word, sides.front().site, emitter.staging());
  copy.replaceAllUsesWith(builder.CreateIntToPtr(event, copy.getType()));
  copy.eraseFromParent();
}

// The work-items wait for each other, but that orders nothing besides the copies.
void replaceWait(CheckEmitter& emitter, LoopTurns& turns, CallInst& wait, uint32_t site) {
  IRBuilder<> builder(&wait);
  emitter.call(builder, kCheckAwait, builder.getVoidTy(), site, {wait.getArgOperand(0), wait.getArgOperand(1)});
  const FunctionCallee barrier =
      wait.getModule()->getOrInsertFunction("_Z7barrierj", builder.getVoidTy(), builder.getInt32Ty());
  surround(emitter, turns, *builder.CreateCall(barrier, builder.getInt32(0)), site);
  wait.eraseFromParent();
}

}  // namespace

void watchGroup(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations) {
  LoopTurns turns(emitter.entry());
  for (Instruction& instruction : instructions(emitter.entry()))
    if (builtinName(instruction) == "barrier")
      surround(emitter, turns, cast<CallInst>(instruction), emitter.addSite(instruction, {.kind = CheckSite::Barrier}));
  for (const MemoryOperation& operation : operations) {
    const uint32_t site = operation.accesses.front().site;
    const CheckSite::Kind kind = emitter.tables().sites[site].kind;
    if (kind == CheckSite::AsyncCopy) replaceCopy(emitter, *cast<CallInst>(operation.instruction), operation.accesses);
    if (kind == CheckSite::AsyncWait) replaceWait(emitter, turns, *cast<CallInst>(operation.instruction), site);
  }
}

}  // namespace weft::cpu
