#pragma once

#include "abi/cost_table.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Tells the runtime of each block that a warp runs, and of each request that it would make to memory on a GPU. The
// functions must be as Clang left them.
CostTable countCosts(llvm::Module& module);

}  // namespace weft::compiler
