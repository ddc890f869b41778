#pragma once

#include "core/check/kinds.hpp"

namespace llvm {
class Function;
}

namespace weft::cpu {

// Works on a function as Clang left it. Adds notes for declarations, member arrays and alignments, and rewrites the
// accesses whose IR touches more than their source does.
void annotateForChecks(llvm::Function& function, check::FaultSet kinds);

}  // namespace weft::cpu
