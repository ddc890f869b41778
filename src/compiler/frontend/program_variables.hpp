#pragma once

#include <llvm/Support/Error.h>

#include "abi/program_contents.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Each variant has its own copy of a module's variables, which will not do for those that kernels write. This puts
// them in one block for the whole program, with the constants that they point to and those that point to them. Each is
// marked with its offset, and loses its initializer.
llvm::Expected<ProgramVariables> layOutVariables(llvm::Module& module);

}  // namespace weft::compiler
