#pragma once

#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// Sets CheckSite::wait for each access that a loop repeats until it gives another result. Run before the accesses are
// guarded.
void findSpinLoops(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace weft::compiler
