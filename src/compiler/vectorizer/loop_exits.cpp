#include "compiler/vectorizer/loop_exits.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/collectives.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

using Blocks = SmallSetVector<BasicBlock*, 8>;

Blocks blocksThatMeet(Module& module) {
  SetVector<Function*> callees;
  for (Function& function : module)
    if (isCollective(function) ||
        is_contained({Builtin::SubGroupBarrier, Builtin::WholeSubGroupFunction, Builtin::SubGroupFunction},
                     builtinOf(function).id))
      callees.insert(&function);
  Blocks blocks;
  for (size_t next = 0; next < callees.size(); ++next)
    for (User* user : callees[next]->users())
      if (auto* call = dyn_cast<CallInst>(user)) {
        blocks.insert(call->getParent());
        callees.insert(call->getFunction());
      }
  return blocks;
}

// The blocks of a `for`, `while` or `do`, from its header to its last jump back. A loop that `goto` makes has none.
Blocks statementOf(const Loop& loop, const DominatorTree& dominators) {
  BasicBlock* header = loop.getHeader();
  size_t latches = count_if(predecessors(header), [&](const BasicBlock* from) { return loop.contains(from); });
  bool isStatement = false;
  Blocks blocks;
  for (BasicBlock* block = header; block && latches > 0; block = block->getNextNode()) {
    if (dominators.isReachableFromEntry(block) && dominators.dominates(header, block)) blocks.insert(block);
    if (!loop.contains(block) || !loop.isLoopLatch(block)) continue;
    latches -= count(successors(block), header);
    isStatement |= block->getTerminator()->hasMetadata(LLVMContext::MD_loop);
  }
  return isStatement && latches == 0 && header->phis().empty() ? blocks : Blocks();
}

BasicBlock* joinLatches(const Loop& loop, BasicBlock& last) {
  BasicBlock* header = loop.getHeader();
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  BasicBlock* joined = BasicBlock::Create(header->getContext(), "again", header->getParent(), last.getNextNode());
  Instruction* jump = BranchInst::Create(header, joined);
  jump->setDebugLoc(last.getTerminator()->getDebugLoc());
  for (BasicBlock* latch : latches) {
    Instruction* old = latch->getTerminator();
    if (MDNode* hints = old->getMetadata(LLVMContext::MD_loop)) jump->setMetadata(LLVMContext::MD_loop, hints);
    old->setMetadata(LLVMContext::MD_loop, nullptr);
    old->replaceSuccessorWith(header, joined);
  }
  return joined;
}

// Adds a branch to the latch that is never taken. It tests a ballot of no votes, which no pass before widening or
// emulation can fold.
void addWayBack(BasicBlock& block, BasicBlock& latch) {
  block.splitBasicBlock(block.getTerminator());
  Instruction* jump = block.getTerminator();
  IRBuilder<> builder(jump);
  CallInst* votes = builder.CreateCall(
      block.getModule()->getOrInsertFunction(kBallotSymbol, builder.getInt32Ty(), builder.getInt1Ty()),
      builder.getFalse());
  votes->setConvergent();
  builder.CreateCondBr(builder.CreateIsNull(votes), jump->getSuccessor(0), &latch);
  jump->eraseFromParent();
}

// Returns whether it has changed the function.
bool keepInLoop(const Loop& loop, const DominatorTree& dominators, const Blocks& meetings) {
  const Blocks statement = statementOf(loop, dominators);
  if (none_of(statement, [&](BasicBlock* block) { return meetings.contains(block); })) return false;
  SmallVector<BasicBlock*> leaving;
  copy_if(statement, std::back_inserter(leaving),
          [&](BasicBlock* block) { return !loop.contains(block) && meetings.contains(block); });
  if (leaving.empty() && loop.getLoopLatch()) return false;
  BasicBlock* latch = joinLatches(loop, *statement.back());
  for (BasicBlock* block : leaving) addWayBack(*block, *latch);
  return true;
}

}  // namespace

void keepCollectivesInLoops(Module& module) {
  const Blocks meetings = blocksThatMeet(module);
  SetVector<Function*> functions;
  for (BasicBlock* block : meetings) functions.insert(block->getParent());
  for (Function* function : functions)
    for (bool hasChanged = true; hasChanged;) {
      const DominatorTree dominators(*function);
      const LoopInfo loops(dominators);
      // Inner loops first, as what joins one has joined those around it.
      hasChanged = any_of(reverse(loops.getLoopsInPreorder()),
                          [&](const Loop* loop) { return keepInLoop(*loop, dominators, meetings); });
    }
}

}  // namespace weft::compiler
