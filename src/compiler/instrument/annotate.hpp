#pragma once

#include "abi/check_kinds.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// Works on a function as Clang left it. Adds notes for declarations, member arrays and alignments, and rewrites the
// accesses whose IR touches more than their source does.
void annotateForChecks(llvm::Function& function, check::FaultSet kinds);

}  // namespace weft::compiler
