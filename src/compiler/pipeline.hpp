#pragma once

#include "compiler/compilation.hpp"

namespace weft::compiler {

// Turns a linked spir64 program into a module that defines kEntrySymbol, ready for code generation.
void runPipeline(Compilation& compilation);

// These two run only the first passes, to learn something of a kernel.
void inlineOwnFunctions(Compilation& compilation);
bool waitsWithinGroup(Compilation& compilation);

}  // namespace weft::compiler
