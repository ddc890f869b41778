#pragma once

#include "compiler/compilation.hpp"

namespace weft::compiler {

// Sets the traits' lanes to the cheapest of the layouts that the key has or offers. Ask after scalar optimisation.
void chooseLanes(Compilation& compilation, llvm::Function& entry);

// Refills the lanes of a divergent loop, if that pays.
void chooseWhetherToRefill(Compilation& compilation, llvm::Function& entry);

}  // namespace weft::compiler
