#pragma once

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// Makes a linearized function run a whole gang: what varies becomes a vector, and the rest stays scalar.
void widen(llvm::Function& function, const VectorTarget& target);

}  // namespace weft::compiler
