#pragma once

#include "compiler/vectorizer/addresses.hpp"

namespace weft::compiler {

// Widens an update of a worker's copy without a branch on the mask. All memory near a copy is the worker's own, so an
// inactive lane may apply the identity to some of it. Returns false for what is left to run lane by lane.
bool widenCopyUpdate(WideBuilder& builder, Addresses& addresses, llvm::Instruction& instruction);

}  // namespace weft::compiler
