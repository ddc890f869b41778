#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

// As Clang does, makes the kernel a stub that calls its body, with the metadata that describes its arguments.
// `parameters` are the function's OpFunctionParameter instructions.
llvm::Function& defineKernel(Reader& reader, const EntryPoint& entry, llvm::Function& function,
                             llvm::ArrayRef<Instruction> parameters);

}  // namespace weft::compiler::spirv
