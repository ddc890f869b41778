// Each lane has a copy of some memory. With the copies interleaved word by word, one index for all lanes is one vector
// access.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace weft::compiler {

// Whether a load or a store can be rewritten for interleaved memory.
bool canInterleave(const llvm::Instruction& access);

// Rewrites all the accesses of the memory at `start`, which has room for `width` copies. `lane` is an i64.
void interleaveCopies(llvm::Instruction& start, llvm::ArrayRef<llvm::Instruction*> accesses, llvm::Value* lane,
                      unsigned width);

}  // namespace weft::compiler
