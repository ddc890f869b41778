#pragma once

#include "abi/kernel_info.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Makes the work-items of a sub-group meet before each access to those kinds of memory. In a vector that costs nothing,
// and only keeps the accesses in order.
void keepInStep(llvm::Module& module, Stepping stepping);

}  // namespace weft::compiler
