#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class PostDominatorTree;
}  // namespace llvm

namespace weft::compiler {

// Finds what is surely the same for every gang of a work-group, such as the counter of a loop around a barrier.
// It errs towards "differs", and takes any control flow.
class GroupUniformity {
 public:
  explicit GroupUniformity(llvm::Function& entry);
  // With another test for the instructions that may differ even if their operands do not, and one for the blocks
  // whose branches are to be ignored.
  GroupUniformity(llvm::Function& entry, llvm::function_ref<bool(const llvm::Instruction&)> isSource,
                  llvm::function_ref<bool(const llvm::BasicBlock&)> isIgnored = {});

  bool isUniform(const llvm::Instruction& instruction) const { return !differing_.contains(&instruction); }
  // Whether the gangs of a group reach the block all together or not at all.
  bool isUniform(const llvm::BasicBlock& block) const { return !divergent_.contains(&block); }

 private:
  void markDiffering(const llvm::Instruction& instruction);
  void spreadBranch(const llvm::BasicBlock& source, const llvm::PostDominatorTree& postDominators);

  llvm::DenseSet<const llvm::Instruction*> differing_;
  llvm::DenseSet<const llvm::BasicBlock*> divergent_;
  llvm::SmallVector<const llvm::Instruction*> pending_;
};

}  // namespace weft::compiler
