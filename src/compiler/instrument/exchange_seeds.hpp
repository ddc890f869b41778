#pragma once

#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// OpenCL C 1.2 has no atomic load, so a compare-and-swap gets its first guess from a plain read. A wrong guess only
// makes it fail. This sets CheckSite::seedsExchange for such reads, unless their value is stored before it is
// confirmed.
void findExchangeSeeds(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace weft::compiler
