#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

// Turns each load from a built-in variable into the calls that OpenCL C would make, and erases the variable.
void replaceBuiltinVariable(Reader& reader, llvm::GlobalVariable& variable, spv::BuiltIn meaning);

}  // namespace weft::compiler::spirv
