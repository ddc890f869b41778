// Tells the runtime of the fences and the atomic functions that order other accesses.
#pragma once

#include "compiler/instrument/emitter.hpp"

namespace weft::compiler {

// Run while the atomic functions are still calls.
void watchOrdering(CheckEmitter& emitter);

// Of a function of the library, and of those that it calls. They load and store atomic objects as volatile ones, which
// the checks would take for the program's plain accesses.
void markAccessesAsAtomic(llvm::Function& function);

}  // namespace weft::compiler
