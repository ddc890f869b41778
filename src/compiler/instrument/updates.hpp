#pragma once

#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// Sets CheckSite::updates.
void findUpdates(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace weft::compiler
