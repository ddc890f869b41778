#include "compiler/analysis/group_uniformity.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Gangs run one after another, so any memory that a kernel can write may have changed between them.
bool differsByItself(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->getPointerAddressSpace() != kConstantSpace && !load->hasMetadata(LLVMContext::MD_invariant_load);
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return call->getIntrinsicID() == 0 || call->mayReadFromMemory();
  return isa<AllocaInst>(instruction) || instruction.mayReadFromMemory();
}

}  // namespace

GroupUniformity::GroupUniformity(Function& entry) : GroupUniformity(entry, differsByItself) {}

GroupUniformity::GroupUniformity(Function& entry, function_ref<bool(const Instruction&)> isSource,
                                 function_ref<bool(const BasicBlock&)> isIgnored) {
  const PostDominatorTree postDominators(entry);
  for (const Instruction& instruction : instructions(entry))
    if (isSource(instruction)) markDiffering(instruction);
  while (!pending_.empty()) {
    const Instruction& instruction = *pending_.pop_back_val();
    for (const User* user : instruction.users()) markDiffering(*cast<Instruction>(user));
    // A branch inside a divergent region reaches nothing that the region does not.
    if (instruction.isTerminator() && isUniform(*instruction.getParent()) &&
        !(isIgnored && isIgnored(*instruction.getParent())))
      spreadBranch(*instruction.getParent(), postDominators);
  }
}

void GroupUniformity::markDiffering(const Instruction& instruction) {
  if (differing_.insert(&instruction).second) pending_.push_back(&instruction);
}

void GroupUniformity::spreadBranch(const BasicBlock& source, const PostDominatorTree& postDominators) {
  const BasicBlock* join = postDominators.getNode(&source)->getIDom()->getBlock();
  if (join)
    for (const PHINode& phi : join->phis()) markDiffering(phi);
  // The walk goes on through inner regions that are marked already, as their joins are not.
  SmallPtrSet<const BasicBlock*, 16> seen;
  SmallVector<const BasicBlock*> blocks(successors(&source));
  while (!blocks.empty()) {
    const BasicBlock* block = blocks.pop_back_val();
    if (block == join || !seen.insert(block).second) continue;
    if (divergent_.insert(block).second)
      for (const Instruction& instruction : *block) markDiffering(instruction);
    append_range(blocks, successors(block));
  }
}

}  // namespace weft::compiler
