#include "compiler/analysis/warp_spins.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/lane_facts.hpp"
#include "compiler/analysis/shared_accesses.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

struct Access : SharedAccess {
  Instruction* instruction;
};

// Whether the value may identify a work-group: it is the group's id, or may be a number that the group has drawn.
bool namesGroup(const Instruction& source) {
  return builtinName(source) == "get_group_id" ||
         (source.getType()->isIntegerTy() &&
          (isa<PHINode>(source) || builtinOf(source).id == Builtin::Atomic ||
           (isa<LoadInst>(source) && getLoadStoreAddressSpace(&source) == kLocalSpace)));
}

bool tellsRowsApart(const Instruction& source) {
  const StringRef name = builtinName(source);
  return name.ends_with("_linear_id") || name == "get_sub_group_local_id" ||
         ((name == "get_local_id" || name == "get_global_id") && !match(source.getOperand(0), m_Zero()));
}

// Whether the test compares two bounds of which each iteration moves one, as in a binary search.
bool narrows(const Loop& loop, const CmpInst& test) {
  SmallVector<std::pair<const PHINode*, const PHINode*>, 2> bounds;  // each with its next value
  for (Value* side : test.operands()) {
    const auto* bound = dyn_cast<PHINode>(withoutCasts(side));
    if (!bound || bound->getParent() != loop.getHeader()) return false;
    const auto* next = dyn_cast<PHINode>(bound->getIncomingValueForBlock(loop.getLoopLatch()));
    if (!next || (!bounds.empty() && next->getParent() != bounds.front().second->getParent())) return false;
    bounds.emplace_back(bound, next);
  }
  return all_of(bounds.front().second->blocks(), [&](const BasicBlock* way) {
    return any_of(bounds,
                  [&](const auto& bound) { return isa<BinaryOperator>(bound.second->getIncomingValueForBlock(way)); });
  });
}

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
    if (any_of(exitTests(loop), [&](const CmpInst* test) { return narrows(loop, *test); })) return true;
    const auto isUnsure = [&](const Instruction& source) {
      return loop.contains(&source) &&
             (source.mayReadOrWriteMemory() || (isa<PHINode>(source) && source.getParent() != loop.getHeader()));
    };
    for (const CmpInst* test : exitTests(loop))
      for (PHINode& counter : loop.getHeader()->phis()) {
        Value* next = withoutCasts(counter.getIncomingValueForBlock(loop.getLoopLatch()));
        if (match(next, m_c_BinOp(m_ZExtOrSExtOrSelf(m_Specific(&counter)), m_Value())) && !comesFrom(next, isUnsure) &&
            any_of(test->operands(),
                   [&](Value* side) { return is_contained<Value*>({&counter, next}, withoutCasts(side)); }))
          return true;
      }
    return false;
  }

  // Whether the store depends on a test of the word that it writes. It then takes a lock, which another work-item must
  // first release.
  bool testsWordFirst(const Access& store) const {
    return any_of(comparisonsAt(*store.instruction->getParent(), dominators_), [&](const Comparison& test) {
      const auto* load = dyn_cast<LoadInst>(test.left);
      return load && areSame(load->getPointerOperand(), store.pointer);
    });
  }

  // Whether only one work-item of a warp runs the block. A warp spans several rows of a narrow group, so where the
  // kernel tells rows apart, a test must pick the row too.
  bool hasOneLeader(const BasicBlock& block) const {
    return leaderAt(block, dominators_) && (none_of(instructions(entry_), tellsRowsApart) ||
                                            any_of(comparisonsAt(block, dominators_), [](const Comparison& test) {
                                              return test.relation == CmpInst::ICMP_EQ &&
                                                     comesFrom(test.left, tellsRowsApart);
                                            }));
  }

  bool isBarrierBetween(const Instruction& write, const BasicBlock& header) const {
    return any_of(instructions(entry_), [&](const Instruction& barrier) {
      return builtinOf(barrier).id == Builtin::Barrier && dominators_.dominates(barrier.getParent(), &header) &&
             barrier.getParent() != &header &&
             !isPotentiallyReachable(&barrier, &write, nullptr, &dominators_, &loops_);
    });
  }

  // Whether the loop itself stores the word that ends it, as when a leader fetches the warp's next row, or a work-item
  // stores a tag until it stays.
  bool endsByOwnStores(const Loop& loop) const {
    for (const CmpInst* test : exitTests(loop))
      for (Value* side : test->operands())
        if (const auto* load = dyn_cast<LoadInst>(withoutCasts(side));
            load && any_of(accesses_, [&](const Access& store) {
              return isa<StoreInst>(store.instruction) && loop.contains(store.instruction) &&
                     areSame(store.pointer, load->getPointerOperand()) && !testsWordFirst(store);
            }))
          return true;
    return false;
  }

  // Whether only one work-item of a warp waits, for a word that the rest of that warp does not write.
  bool leavesWaitingToLeader(const Loop& loop) const {
    const BasicBlock& header = *loop.getHeader();
    return all_of(accesses_, [&](const Access& read) {
      if (!read.reads || !loop.contains(read.instruction)) return true;
      return none_of(accesses_, [&](const Access& write) {
        if (!write.writes || !mayShareObject(read, write)) return false;
        if (!hasOneLeader(header)) return true;
        if (isBarrierBetween(*write.instruction, header)) return false;
        return !haveOneLeader(header, *write.instruction->getParent(), dominators_) &&
               (read.space() != kGlobalSpace || areSame(read.pointer, write.pointer) ||
                !comesFrom(read.pointer, namesGroup));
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
