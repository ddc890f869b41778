// Finds whether a kernel could tell that the work-items of a warp run in step: whether one may read what another
// writes, with no barrier between. It errs towards yes for local memory, and towards no for plain global memory.
#pragma once

#include "abi/kernel_info.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// For an entry function with the program's functions inlined, its variables in registers, and its built-ins as calls.
Stepping findStepping(llvm::Function& entry);

}  // namespace weft::compiler
