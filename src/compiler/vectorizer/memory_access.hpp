#pragma once

#include "compiler/vectorizer/addresses.hpp"

namespace weft::compiler {

// Widens a load or a store that is not uniform. From best to worst it becomes: one access for all lanes, with shuffles
// if the lanes interleave; that behind a run-time test of a guessed stride; a window; a gather; a loop over the lanes.
// Returns what a load read.
Leaves widenAccess(WideBuilder& builder, Addresses& addresses, llvm::Instruction& access);

// The same for short vectors that stay in memory order. Returns what a load read, as one vector, or null.
llvm::Value* moveInMemoryOrder(WideBuilder& builder, Addresses& addresses, llvm::Instruction& access);

}  // namespace weft::compiler
