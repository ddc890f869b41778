// The values that a gang needs again after a barrier.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace weft::compiler {

struct LiveValue {
  llvm::Instruction* value;
  llvm::SmallVector<unsigned, 2> barriers;  // indices of those that it is live across
};

// `resumeBlocks` holds the block that follows each barrier. Values that depend only on the launch move to `prologue`.
// Those that cost less to compute again than to keep, such as ids and addresses, are computed again where they are
// used. The rest are returned.
llvm::SmallVector<LiveValue> findValuesToKeep(llvm::BasicBlock& prologue,
                                              llvm::ArrayRef<llvm::BasicBlock*> resumeBlocks);

}  // namespace weft::compiler
