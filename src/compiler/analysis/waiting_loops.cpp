#include "compiler/analysis/waiting_loops.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/lock_free.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/values.hpp"
#include "compiler/analysis/written_memory.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 12;

unsigned spaceOf(const Instruction& access) { return readPointer(access)->getType()->getPointerAddressSpace(); }

bool readsSharedMemory(const Instruction& instruction) {
  return readPointer(instruction) && (!instruction.use_empty() || isa<MemTransferInst>(instruction)) &&
         spaceOf(instruction) != kPrivateSpace && spaceOf(instruction) != kConstantSpace;
}

bool isBarrier(const Instruction& instruction) { return markerOf(instruction) == Marker::Barrier; }

// Whether the phi is a counter, a cursor or the like: its next value is computed from its last.
bool advances(const PHINode& phi, const Cycle& cycle) {
  SmallSetVector<std::pair<const Value*, unsigned>, 8> reached;
  reached.insert({&phi, false});
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto [value, isComputed] = reached[next];
    for (const User* user : value->users()) {
      const auto& step = cast<Instruction>(*user);
      if (!cycle.contains(step.getParent())) continue;
      if (&step == &phi && isComputed) return true;
      const bool passesOn = isa<PHINode, SelectInst, CastInst, CmpInst, FreezeInst>(step) || step.isBitwiseLogicOp();
      reached.insert({&step, isComputed || !passesOn});
    }
  }
  return false;
}

// Whether the loop uses the counter for more than counting its iterations.
bool feedsWork(const PHINode& counter, const Loop& loop) {
  return leadsTo(counter, loop, [](const Instruction& user) {
    return !isa<PHINode, CastInst>(user) && user.getOpcode() != Instruction::Add;
  });
}

// All that some instructions can influence within a cycle: through values, through branches and through memory.
class Influence {
 public:
  Influence(const Cycle& cycle, ArrayRef<Instruction*> sources, const PostDominatorTree& postDominators,
            AAResults& aliasing)
      : cycle_(cycle), postDominators_(postDominators), stored_(aliasing) {
    reached_.insert_range(sources);
    for (size_t next = 0; next < reached_.size() && !decidesExit_; ++next) spread(*reached_[next]);
  }

  bool decidesExit() const { return decidesExit_; }

 private:
  void spread(const Instruction& instruction) {
    for (const User* user : instruction.users())
      if (cycle_.contains(cast<Instruction>(user)->getParent())) reached_.insert(cast<Instruction>(user));
    if (instruction.isTerminator()) return spreadBranch(*instruction.getParent());
    if (isa<LoadInst>(instruction) || !accessedPointer(instruction) || !stored_.add(*accessedPointer(instruction)))
      return;
    for (const BasicBlock* block : cycle_.blocks())
      for (const Instruction& other : *block)
        if (isa<LoadInst, MemTransferInst>(other) && stored_.mayInclude(*readPointer(other))) reached_.insert(&other);
  }

  void spreadBranch(const BasicBlock& source) {
    const BasicBlock* join = postDominators_.getNode(&source)->getIDom()->getBlock();
    if (!join || !cycle_.contains(join)) {
      decidesExit_ = true;
      return;
    }
    reached_.insert_range(make_pointer_range(join->phis()));
    SmallVector<const BasicBlock*> blocks(successors(&source));
    while (!blocks.empty()) {
      const BasicBlock* block = blocks.pop_back_val();
      decidesExit_ |= !cycle_.contains(block);
      if (block == join || !cycle_.contains(block) || !controlled_.insert(block).second) continue;
      reached_.insert_range(make_pointer_range(*block));
      append_range(blocks, successors(block));
    }
  }

  const Cycle& cycle_;
  const PostDominatorTree& postDominators_;
  WrittenMemory stored_;
  SetVector<const Instruction*> reached_;
  DenseSet<const BasicBlock*> controlled_;
  bool decidesExit_ = false;
};

class CycleJudge {
 public:
  CycleJudge(const Cycle& cycle, const WrittenMemory& written, FunctionAnalysisManager& analyses)
      : cycle_(cycle), written_(written), analyses_(analyses) {
    for (BasicBlock* block : cycle.blocks()) append_range(body_, make_pointer_range(*block));
  }

  void judge(WaitingLoops& found) {
    SmallVector<Instruction*> reads = freshReads();
    if (reads.empty()) return;
    const Loop* loop = cycle_.isReducible() ? get<LoopAnalysis>().getLoopFor(cycle_.getHeader()) : nullptr;
    const bool meetsGroup =
        loop && any_of(body_, [&](const Instruction* other) {
          return isBarrier(*other) && runsInEachIteration(*other->getParent(), *loop, get<DominatorTreeAnalysis>());
        });
    if (meetsGroup) erase_if(reads, [](const Instruction* read) { return spaceOf(*read) == kLocalSpace; });
    if (!decideExit(reads)) return;
    if (loop && isLockFree(*loop, reads)) return;
    if (!meetsGroup) found.withinGroup.push_back(cycle_.getHeader());
    found.acrossGroups |= any_of(reads, [](const Instruction* read) { return spaceOf(*read) != kLocalSpace; });
  }

 private:
  template <class Analysis>
  Analysis::Result& get() {
    return analyses_.getResult<Analysis>(*cycle_.getHeader()->getParent());
  }

  bool decideExit(ArrayRef<Instruction*> sources) {
    return !sources.empty() &&
           Influence(cycle_, sources, get<PostDominatorTreeAnalysis>(), get<AAManager>()).decidesExit();
  }

  // Whether nothing that the loop itself changes can end it.
  bool isIdle() {
    SmallVector<Instruction*> changes;
    for (Instruction* change : body_)
      if (isa<PHINode>(change) ? change->getParent() == cycle_.getHeader() && advances(*cast<PHINode>(change), cycle_)
                               : change->mayWriteToMemory() && !isa<LoadInst>(change))
        changes.push_back(change);
    return !decideExit(changes);
  }

  // The reads that may see a new value in each iteration. A compiler may hoist a plain load, so one counts only if the
  // loop has a fence or a barrier, or if nothing else could end the loop.
  SmallVector<Instruction*> freshReads() {
    SmallVector<Instruction*> reads;
    for (Instruction* read : body_)
      if (readsSharedMemory(*read) && written_.mayInclude(*readPointer(*read))) reads.push_back(read);
    const auto isPlain = [](const Instruction* read) { return !read->isAtomic() && !read->isVolatile(); };
    const auto orders = [](const Instruction* other) { return isa<FenceInst>(other) || isBarrier(*other); };
    if (any_of(reads, isPlain) && none_of(body_, orders) && !isIdle()) erase_if(reads, isPlain);
    return reads;
  }

  // Whether the value is the same in each iteration, though it may be computed inside the loop. With `trustsMemory`, a
  // load from a fixed place counts even if the kernel may write there.
  bool isFixed(const Value* value, bool trustsMemory, unsigned depth = 0) const {
    const auto* source = dyn_cast<Instruction>(value);
    if (!source || !cycle_.contains(source->getParent())) return true;
    if (depth == kMaxDepth || isa<PHINode>(source) || source->isAtomic()) return false;
    if (source->mayReadOrWriteMemory() &&
        (!isa<LoadInst>(source) || (!trustsMemory && written_.mayInclude(*accessedPointer(*source)))))
      return false;
    return all_of(source->operands(), [&](const Value* operand) { return isFixed(operand, trustsMemory, depth + 1); });
  }

  // Whether the loop finishes its work without any other work-item. A limit on its tries is not enough, as its result
  // would still depend on the others.
  bool isLockFree(const Loop& loop, SmallVector<Instruction*> reads) {
    const DominatorTree& dominators = get<DominatorTreeAnalysis>();
    if (any_of(body_, [&](Instruction* other) {
          return isa<AtomicCmpXchgInst>(other) &&
                 retriesOnlyAfterLosing(loop, *cast<AtomicCmpXchgInst>(other), dominators);
        }))
      return true;
    const size_t all = reads.size();
    erase_if(reads, [&](Instruction* read) {
      return isa<AtomicRMWInst>(read) &&
             drawsTicketsUpToBound(loop, *cast<AtomicRMWInst>(read), dominators, get<AAManager>(),
                                   [&](const Value* value) { return isFixed(value, /*trustsMemory=*/false); });
    });
    const bool drawsTickets = reads.size() < all;
    const bool isCounted = drawsTickets || !isa<SCEVCouldNotCompute>(
                                               get<ScalarEvolutionAnalysis>().getSymbolicMaxBackedgeTakenCount(&loop));
    const auto moves = [&](const Instruction* read) { return !isFixed(readPointer(*read), /*trustsMemory=*/true); };
    const size_t untaken = reads.size();
    erase_if(reads, [&](const Instruction* read) {
      return (isCounted || (isa<AtomicCmpXchgInst>(read) && moves(read))) &&
             takesForGood(loop, *read, get<AAManager>());
    });
    if (!isCounted && reads.size() == untaken) return false;
    // A search may stop early at what it reads, and so may a probe of a hash table.
    const bool works = drawsTickets || any_of(loop.getHeader()->phis(), [&](const PHINode& phi) {
                         return advances(phi, cycle_) && feedsWork(phi, loop);
                       });
    erase_if(reads, [&](const Instruction* read) {
      // Inner loops are judged on their own.
      if (get<LoopAnalysis>().getLoopFor(read->getParent()) != &loop) return works;
      return !read->isAtomic() && works && (isCounted || moves(read));
    });
    return !decideExit(reads);
  }

  const Cycle& cycle_;
  const WrittenMemory& written_;
  FunctionAnalysisManager& analyses_;
  SmallVector<Instruction*, 0> body_;
};

}  // namespace

bool hasBackEdge(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  if (!function.isDeclaration()) FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

WaitingLoops findWaitingLoops(Function& entry, FunctionAnalysisManager& analyses) {
  WaitingLoops found;
  if (!hasBackEdge(entry)) return found;
  const WrittenMemory written(entry, analyses.getResult<AAManager>(entry));
  SmallVector<const Cycle*> cycles(analyses.getResult<CycleAnalysis>(entry).toplevel_cycles());
  while (!cycles.empty()) {
    const Cycle& cycle = *cycles.pop_back_val();
    CycleJudge(cycle, written, analyses).judge(found);
    append_range(cycles, cycle.children());
  }
  return found;
}

bool mayPoll(const Instruction& instruction) {
  return instruction.isAtomic() || instruction.isVolatile() ||
         is_contained({Builtin::Fence, Builtin::ReadFence, Builtin::WriteFence, Builtin::ScopedFence},
                      builtinOf(instruction).id);
}

SmallVector<BasicBlock*, 2> loopHeadersOf(Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  const SmallPtrSet<const BasicBlock*, 8> headers(from_range, make_second_range(backEdges));
  return to_vector<2>(
      make_filter_range(make_pointer_range(function), [&](BasicBlock* block) { return headers.contains(block); }));
}

bool mayWait(const Module& module) {
  return any_of(module, hasBackEdge) &&
         any_of(module, [](const Function& function) { return any_of(instructions(function), mayPoll); });
}

}  // namespace weft::compiler
