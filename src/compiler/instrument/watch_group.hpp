// Tells the runtime of barriers, and hands it the asynchronous copies, which it makes itself.
#pragma once

#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// The calls that make and await copies are deleted, so `operations` is of no use afterwards.
void watchGroup(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations, unsigned subGroupSize);

}  // namespace weft::compiler
