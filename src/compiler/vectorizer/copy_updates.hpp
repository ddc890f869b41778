#pragma once

#include "compiler/vectorizer/addresses.hpp"

namespace weft::compiler {

// Updates consecutive elements of a worker's copy with one vector load and store. All memory near a copy is the
// worker's own, so inactive lanes apply the identity and need no mask. Returns false for any other instruction.
bool widenCopyUpdate(WideBuilder& builder, Addresses& addresses, llvm::Instruction& instruction);

}  // namespace weft::compiler
