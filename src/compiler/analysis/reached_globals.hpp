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
void addReachedGlobals(llvm::Function& start, ReachedGlobals& reached);

}  // namespace weft::compiler
