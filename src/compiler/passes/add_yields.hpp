#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Lets the rest of the group run, every few iterations of these loops. Promote the variables again afterwards.
void addYields(llvm::Function& entry, llvm::ArrayRef<llvm::BasicBlock*> headers);

}  // namespace weft::compiler
