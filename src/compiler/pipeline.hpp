#pragma once

#include "compiler/compilation.hpp"

namespace weft::compiler {

// Turns a linked spir64 program into a module that defines kEntrySymbol, ready for code generation.
void runPipeline(Compilation& compilation);

}  // namespace weft::compiler
