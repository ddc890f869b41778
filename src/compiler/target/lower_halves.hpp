#pragma once

#include "compiler/target/target.hpp"

namespace weft::compiler {

// Where the CPU cannot compute in half, LLVM converts around every instruction, and takes many vectors apart to do so.
// This keeps each computed half in a float, through selects and phis too, and converts a loaded one only once. Each
// result is still rounded to half, unless its instruction may be reassociated. Float has more than twice half's digits,
// so rounding twice changes no sum, product, quotient or root. Run it after all optimisation, which would undo it.
void lowerHalves(llvm::Function& function, HalfSupport support);

}  // namespace weft::compiler
