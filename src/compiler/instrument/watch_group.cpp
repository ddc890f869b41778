#include "compiler/instrument/watch_group.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/group_uniformity.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Whether the loop is a `for`, `while` or `do` of the source. Loops made with `goto` are not counted, as two may share
// a header. Loop::getLoopID cannot tell: inlining gives each back edge its own metadata, and it then finds none.
bool isLoopStatement(const Loop& loop) {
  return any_of(predecessors(loop.getHeader()), [&](const BasicBlock* from) {
    return loop.contains(from) && from->getTerminator()->hasMetadata(LLVMContext::MD_loop);
  });
}

// Gives a block a number that differs from one iteration of the loops around it to another.
class LoopIterations {
 public:
  explicit LoopIterations(Function& function) : loops_(DominatorTree(function)) {}

  Value* at(IRBuilderBase& builder) {
    constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
    Value* iterations = builder.getInt64(0);
    for (const Loop* loop = loops_.getLoopFor(builder.GetInsertBlock()); loop; loop = loop->getParentLoop())
      if (isLoopStatement(*loop))
        iterations = builder.CreateAdd(builder.CreateMul(iterations, builder.getInt64(kSpread)), counterOf(*loop));
    return iterations;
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

void surround(CheckEmitter& emitter, LoopIterations& iterations, CallInst& barrier, uint32_t site) {
  IRBuilder<> builder(&barrier);
  Value* fences = builtinOf(barrier).id == Builtin::Barrier ? barrier.getArgOperand(0) : builder.getInt32(0);
  emitter.call(builder, kCheckArrive, builder.getVoidTy(), site, {fences, iterations.at(builder)});
  builder.SetInsertPoint(barrier.getNextNode());
  builder.SetCurrentDebugLocation(barrier.getDebugLoc());
  emitter.call(builder, kCheckResume, builder.getVoidTy(), site);
}

// The first work-item is the first to resume after a barrier, so it tells the runtime that the group has passed.
void follow(CheckEmitter& emitter, CallInst& barrier, uint32_t site) {
  IRBuilder<> builder(barrier.getNextNode());
  builder.SetCurrentDebugLocation(barrier.getDebugLoc());
  enterRareBranch(builder, builder.CreateIsNull(emitter.workItem()));
  emitter.call(builder, kCheckPassBarrier, builder.getVoidTy(), site, barrier.getArgOperand(0));
}

// A value in shared memory that all read at one address is the same for all, unless there is a race, which is found.
bool mayDifferWithinGroup(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return !load->isSimple() || is_contained({kPrivateSpace, kGenericSpace}, load->getPointerAddressSpace());
  if (!isa<CallInst>(instruction)) return instruction.mayReadFromMemory();
  using enum Builtin;
  const BuiltinInfo& builtin = builtinOf(instruction);
  if (is_contained({WorkDimensions, GlobalSize, GlobalOffset, LocalSize, EnqueuedLocalSize, GroupCount, GroupId},
                   builtin.id))
    return false;
  return builtin.has(BuiltinInfo::kNeedsEntry | BuiltinInfo::kAccessesMemory);
}

// `unlessByLeaving` ignores work-items that take a branch after which they reach no barrier at all.
bool mayMissBarrier(Function& entry, bool unlessByLeaving) {
  DenseSet<const BasicBlock*> beforeBarrier;
  SmallVector<const BasicBlock*> meetings;
  for (const Instruction& instruction : instructions(entry))
    if (builtinOf(instruction).has(BuiltinInfo::kSynchronizes)) meetings.push_back(instruction.getParent());
  if (meetings.empty()) return false;
  for (SmallVector<const BasicBlock*> pending = meetings; unlessByLeaving && !pending.empty();)
    if (const BasicBlock* block = pending.pop_back_val(); beforeBarrier.insert(block).second)
      append_range(pending, predecessors(block));
  const GroupUniformity uniformity(entry, mayDifferWithinGroup, [&](const BasicBlock& block) {
    return unlessByLeaving &&
           count_if(successors(&block), [&](const BasicBlock* next) { return beforeBarrier.contains(next); }) < 2;
  });
  return any_of(meetings, [&](const BasicBlock* block) { return !uniformity.isUniform(*block); });
}

bool readsAndWritesImage(const KernelInfo& kernel) {
  return any_of(kernel.args, [](const ArgInfo& arg) {
    return arg.kind == ArgKind::Image && arg.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_WRITE;
  });
}

// Makes the work-items of a sub-group that reach this call wait for each other just before it.
void meetBefore(CheckEmitter& emitter, CallInst& call, unsigned subGroupSize) {
  IRBuilder<> builder(&call);
  const bool isBarrier = builtinOf(call).id == Builtin::SubGroupBarrier;
  const uint32_t site = emitter.addSite(call, {.kind = isBarrier ? CheckSite::Barrier : CheckSite::GroupFunction});
  emitter.tables().ordersAccesses |= isBarrier;
  emitter.call(builder, kCheckArriveInSubGroup, builder.getVoidTy(), site);
  builder.CreateCall(call.getModule()->getOrInsertFunction(kMeetSymbol, builder.getVoidTy()))->setConvergent();
  emitter.call(builder, kCheckResumeInSubGroup, builder.getVoidTy(), site,
               {builder.getInt32(subGroupSize), isBarrier ? call.getArgOperand(0) : builder.getInt32(0)});
}

// The site of the copy's source is numbered right after that of its target.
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
void replaceWait(CheckEmitter& emitter, LoopIterations& iterations, CallInst& wait, uint32_t site) {
  IRBuilder<> builder(&wait);
  emitter.call(builder, kCheckAwait, builder.getVoidTy(), site, {wait.getArgOperand(0), wait.getArgOperand(1)});
  const FunctionCallee barrier =
      wait.getModule()->getOrInsertFunction(symbolOf(Builtin::Barrier), builder.getVoidTy(), builder.getInt32Ty());
  surround(emitter, iterations, *builder.CreateCall(barrier, builder.getInt32(0)), site);
  wait.eraseFromParent();
}

}  // namespace

bool mayMissBarrier(Function& entry) { return mayMissBarrier(entry, /*unlessByLeaving=*/false); }

StringRef reasonToFollowItems(const CheckEmitter& emitter) {
  if (readsAndWritesImage(emitter.kernel())) return "the checker follows each work-item's use of a read_write image";
  // Lanes that wait at different barriers cannot be told from lanes that have returned.
  if (mayMissBarrier(emitter.entry(), /*unlessByLeaving=*/true))
    return "the checker follows each work-item, as they may wait at different barriers";
  for (const Instruction& instruction : instructions(emitter.entry())) {
    const BuiltinInfo& builtin = builtinOf(instruction);
    if (builtin.id == Builtin::AsyncCopy) return "the checker follows each work-item's asynchronous copies";
    if (builtin.id == Builtin::Atomic && emitter.tables().ordersAccesses)
      return "the checker follows each work-item's fences and atomics";
  }
  return "";
}

void watchGroup(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations, unsigned subGroupSize,
                bool countsArrivals) {
  LoopIterations iterations(emitter.entry());
  SmallVector<CallInst*> meetings;
  for (Instruction& instruction : instructions(emitter.entry())) {
    const Builtin id = builtinOf(instruction).id;
    if (id == Builtin::Barrier || id == Builtin::GroupFunction) meetings.push_back(cast<CallInst>(&instruction));
    if (id == Builtin::SubGroupBarrier || id == Builtin::WholeSubGroupFunction)
      meetBefore(emitter, cast<CallInst>(instruction), subGroupSize);
  }
  for (CallInst* meeting : meetings) {
    const bool isBarrier = builtinOf(*meeting).id == Builtin::Barrier;
    const auto* flags = isBarrier ? dyn_cast<ConstantInt>(meeting->getArgOperand(0)) : nullptr;
    const uint32_t site =
        emitter.addSite(*meeting, {.kind = isBarrier ? CheckSite::Barrier : CheckSite::GroupFunction,
                                   .fences = flags ? static_cast<uint32_t>(flags->getZExtValue()) : 0});
    if (countsArrivals || emitter.tables().ordersAccesses)
      surround(emitter, iterations, *meeting, site);
    else if (isBarrier)
      follow(emitter, *meeting, site);
  }
  for (const MemoryOperation& operation : operations) {
    const uint32_t site = operation.accesses.front().site;
    const CheckSite::Kind kind = emitter.tables().sites[site].kind;
    if (kind == CheckSite::AsyncCopy) replaceCopy(emitter, *cast<CallInst>(operation.instruction), operation.accesses);
    if (kind == CheckSite::AsyncWait) replaceWait(emitter, iterations, *cast<CallInst>(operation.instruction), site);
  }
}

}  // namespace weft::compiler
