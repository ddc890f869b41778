#pragma once

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// LLVM turns `id / 16 * 4` into `id >> 2 & -4`, and `id / 16 * 4 + 3` into `id >> 2 | 3`. The first step varies between
// lanes although the result may not. This turns it back wherever that shows the result to be uniform.
void exposeShapes(llvm::Function& function, const VectorTarget& target);

}  // namespace weft::compiler
