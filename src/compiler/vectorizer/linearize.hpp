#pragma once

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// Removes divergent branches: a gang runs both sides, one after the other, each under a Marker::Mask. Uniform branches
// and loops stay (partial linearization, after Moll and Hack), and a side that is costly or unsafe to run with no lane
// active is skipped then. The code is still scalar afterwards; a mask is an i1 that varies.
//
// The function must suit FlowGraph, be in LCSSA form and have no switch. A Marker::Mask in its first block gives the
// lanes that start.
void linearize(llvm::Function& function, const VectorTarget& target);

}  // namespace weft::compiler
