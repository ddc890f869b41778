#pragma once

#include <llvm/Support/Error.h>

#include "devices/cpu/vectorizer/vector_target.hpp"

namespace llvm {
class Function;
}

namespace weft::cpu {

// Makes a linearized function run a whole gang: what varies becomes a vector, and the rest stays scalar.
// Fails, with the function as it was, if a branch is not uniform.
llvm::Error widen(llvm::Function& function, const VectorTarget& target);

}  // namespace weft::cpu
