#include "compiler/analysis/warp_spins.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/lane_facts.hpp"
#include "compiler/analysis/shared_accesses.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

struct Access : SharedAccess {
  Instruction* instruction;
};

class Judge {
 public:
  explicit Judge(Function& entry) : entry_(entry), dominators_(entry), loops_(dominators_) {
    for (Instruction& instruction : instructions(entry))
      for (const SharedAccess& access : sharedAccessesOf(instruction)) accesses_.push_back({access, &instruction});
  }

  bool maySpin() {
    ReversePostOrderTraversal<const Function*> order(&entry_);
    return containsIrreducibleCFG<const BasicBlock*>(order, loops_) ||
           any_of(loops_.getLoopsInPreorder(), [&](const Loop* loop) {
             return !isCounted(*loop) && !endsByOwnStores(*loop) && !leavesWaitingToLeader(*loop);
           });
  }

 private:
  // The comparisons that each iteration may end the loop by.
  SmallVector<CmpInst*> exitTests(const Loop& loop) const {
    SmallVector<BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    SmallVector<CmpInst*> tests;
    for (BasicBlock* block : exiting)
      if (auto* test = dyn_cast<CmpInst>(block->getTerminator()->getOperand(0));
          test && loop.getLoopLatch() && dominators_.dominates(block, loop.getLoopLatch()))
        tests.push_back(test);
    return tests;
  }

  bool isCounted(const Loop& loop) const {
    for (const CmpInst* test : exitTests(loop))
      for (PHINode& counter : loop.getHeader()->phis()) {
        Value* next = withoutCasts(counter.getIncomingValueForBlock(loop.getLoopLatch()));
        if (match(next, m_c_BinOp(m_ZExtOrSExtOrSelf(m_Specific(&counter)), m_Value())) &&
            any_of(test->operands(),
                   [&](Value* side) { return is_contained<Value*>({&counter, next}, withoutCasts(side)); }))
          return true;
      }
    return false;
  }

  // As when a leader fetches the warp's next row, or a work-item stores a tag until it stays.
  bool endsByOwnStores(const Loop& loop) const {
    for (const CmpInst* test : exitTests(loop))
      for (Value* side : test->operands())
        if (const auto* load = dyn_cast<LoadInst>(withoutCasts(side));
            load && any_of(accesses_, [&](const Access& store) {
              return isa<StoreInst>(store.instruction) && loop.contains(store.instruction) &&
                     areSame(store.pointer, load->getPointerOperand());
            }))
          return true;
    return false;
  }

  // One work-item waits, and for a word that the rest of its warp leaves alone.
  bool leavesWaitingToLeader(const Loop& loop) const {
    const BasicBlock& header = *loop.getHeader();
    return all_of(accesses_, [&](const Access& read) {
      if (!read.reads || !loop.contains(read.instruction)) return true;
      return none_of(accesses_, [&](const Access& write) {
        if (!write.writes || !mayShareObject(read, write)) return false;
        if (!leaderAt(header, dominators_)) return true;
        return !haveOneLeader(header, *write.instruction->getParent(), dominators_) &&
               (read.space() != kGlobalSpace || areSame(read.pointer, write.pointer));
      });
    });
  }

  Function& entry_;
  DominatorTree dominators_;
  LoopInfo loops_;
  SmallVector<Access, 0> accesses_;
};

}  // namespace

bool maySpinWithinWarp(Function& entry) { return Judge(entry).maySpin(); }

}  // namespace weft::compiler
