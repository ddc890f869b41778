#include "compiler/instrument/spin_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/lane_facts.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 12;

// Whether the value is the same in each iteration. LLVM's own test would not do, as nothing has been hoisted yet and
// the operands of C11's functions still pass through variables.
bool isFixed(const Value* value, const Loop& loop, unsigned depth = 0) {
  const auto* source = dyn_cast<Instruction>(value);
  if (!source || !loop.contains(source)) return true;
  if (const auto* merge = dyn_cast<PHINode>(source)) return isa_and_nonnull<Constant>(merge->hasConstantValue());
  // C11's compare-and-swap overwrites what it expects, so a lock's loop sets that anew.
  if (const auto* load = dyn_cast<LoadInst>(source))
    if (const auto* slot = dyn_cast<AllocaInst>(getUnderlyingObject(load->getPointerOperand())))
      return any_of(slot->users(), [&](const User* user) {
        return isa<StoreInst>(user) && loop.contains(cast<StoreInst>(user)) && isa<Constant>(user->getOperand(0));
      });
  const auto isFixedToo = [&](const Value* operand) { return isFixed(operand, loop, depth + 1); };
  return depth < kMaxDepth && (!source->mayReadOrWriteMemory() || builtinOf(*source).has(BuiltinInfo::kNeedsEntry)) &&
         all_of(source->operand_values(), isFixedToo);
}

// Whether every way out of the loop depends on the result, by way of values or of flags that its branches set.
bool decidesExit(const Instruction& access, const Loop& loop) {
  SmallSetVector<const Value*, 16> reached;
  reached.insert(&access);
  for (size_t next = 0; next < reached.size();) {
    const auto& instruction = *cast<Instruction>(reached[next++]);
    for (const User* user : instruction.users())
      if (loop.contains(cast<Instruction>(user))) reached.insert(user);
    if (!instruction.isTerminator()) continue;
    for (const BasicBlock* block : loop.blocks())
      for (const PHINode& phi : block->phis())
        if (any_of(phi.incoming_values(), IsaPred<Constant>) && block != loop.getHeader()) reached.insert(&phi);
  }
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  erase_if(exiting, [](const BasicBlock* block) { return isa<Constant>(block->getTerminator()->getOperand(0)); });
  return !exiting.empty() &&
         all_of(exiting, [&](const BasicBlock* block) { return reached.contains(block->getTerminator()); });
}

CheckSite::Wait waitOf(const Instruction& access, const Loop& loop) {
  using namespace PatternMatch;
  if (isa<LoadInst>(access)) return access.isVolatile() || access.isAtomic() ? CheckSite::ForValue : CheckSite::NoWait;
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
    if (exchange->getCompareOperand() == exchange->getNewValOperand()) return CheckSite::ForValue;
    return isFixed(exchange->getNewValOperand(), loop) && isFixed(exchange->getCompareOperand(), loop)
               ? CheckSite::ForLock
               : CheckSite::NoWait;
  }
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (!update || !isFixed(update->getValOperand(), loop)) return CheckSite::NoWait;
  const AtomicRMWInst::BinOp operation = update->getOperation();
  if (operation != AtomicRMWInst::Xchg && operation != AtomicRMWInst::And && match(update->getValOperand(), m_Zero()))
    return CheckSite::ForValue;
  return operation == AtomicRMWInst::Xchg || operation == AtomicRMWInst::Or ? CheckSite::ForLock : CheckSite::NoWait;
}

bool awaitsOwnTicket(const Instruction& access) {
  return any_of(access.users(), [&](const User* test) {
    return isa<ICmpInst>(test) && any_of(test->operand_values(), [&](const Value* side) {
             return side != &access && isa<AtomicRMWInst>(side);
           });
  });
}

// Whether the value may depend on an integer from memory, and not on the work-item's ids alone.
bool comesFromMemory(const Value* value, unsigned depth = 0) {
  const auto* source = dyn_cast<Instruction>(value);
  if (!source || depth == kMaxDepth) return source != nullptr;
  if (isa<LoadInst, AtomicRMWInst>(source)) return source->getType()->isIntegerTy();
  return isa<PHINode>(source) ||
         any_of(source->operand_values(), [&](const Value* operand) { return comesFromMemory(operand, depth + 1); });
}

}  // namespace

void findSpinLoops(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations) {
  const DominatorTree dominators(emitter.entry());
  const LoopInfo loops(dominators);
  std::vector<CheckSite>& sites = emitter.tables().sites;
  const auto siteOf = [&](const MemoryOperation& operation) -> CheckSite& {
    return sites[operation.accesses.front().site];
  };
  SmallVector<const MemoryOperation*> waits;
  for (const MemoryOperation& operation : operations) {
    const Instruction& access = *operation.instruction;
    const Loop* loop = loops.getLoopFor(access.getParent());
    if (!loop || operation.accesses.front().space() == kPrivateSpace || waitOf(access, *loop) == CheckSite::NoWait ||
        !isFixed(operation.accesses.front().pointer, *loop) || !decidesExit(access, *loop))
      continue;
    // A loop that also releases its lock, or that updates what it reads, makes progress on any GPU.
    if (any_of(operations, [&](const MemoryOperation& other) {
          return &other != &operation && loop->contains(other.instruction) && siteOf(other).writes &&
                 areSame(other.accesses.front().pointer, operation.accesses.front().pointer);
        }))
      continue;
    siteOf(operation).wait = awaitsOwnTicket(access) ? CheckSite::ForLock : waitOf(access, *loop);
    waits.push_back(&operation);
  }
  // Whoever holds a lock has started, and so has a group that has drawn its number from a counter.
  for (const MemoryOperation* wait : waits)
    if (siteOf(*wait).wait == CheckSite::ForValue && any_of(operations, [&](const MemoryOperation& other) {
          const bool draws = isa<AtomicRMWInst>(other.instruction) && other.accesses.front().space() == kGlobalSpace &&
                             !other.instruction->use_empty() && siteOf(other).objects != siteOf(*wait).objects &&
                             !is_contained(waits, &other) && comesFromMemory(wait->accesses.front().pointer) &&
                             isPotentiallyReachable(other.instruction, wait->instruction);
          return draws ||
                 (isa<AtomicCmpXchgInst, AtomicRMWInst>(other.instruction) &&
                  siteOf(other).objects == siteOf(*wait).objects &&
                  waitOf(*other.instruction, *loops.getLoopFor(wait->instruction->getParent())) == CheckSite::ForLock &&
                  !other.instruction->use_empty());
        }))
      siteOf(*wait).wait = CheckSite::NoWait;
}

}  // namespace weft::compiler
