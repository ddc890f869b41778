#pragma once

#include "abi/source_frame.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Makes each block of the source, and each way out of a branch, count the work-items that pass. It takes the functions
// as Clang left them.
CoverageTable countCoverage(llvm::Module& module);

}  // namespace weft::compiler
