#pragma once

#include <llvm/ADT/SetVector.h>

namespace llvm {
class Constant;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Functions, variables, and the constants that lead to them.
using ReachedGlobals = llvm::SmallSetVector<llvm::Constant*, 32>;

// Appends the function and all that it refers to, however indirectly. Bodies that are still in bitcode are read.
// It stops early at one for which `goesOn` is false.
void addReachedGlobals(llvm::Function& start, ReachedGlobals& reached,
                       llvm::function_ref<bool(const llvm::Constant&)> goesOn = {});

}  // namespace weft::compiler
