#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

// As Clang does, makes the kernel a stub that calls its body, with the metadata that describes its arguments.
// `parameters` are the body's OpFunctionParameter instructions.
llvm::Function& defineKernel(Reader& reader, const EntryPoint& entry, llvm::Function& body,
                             llvm::ArrayRef<Instruction> parameters);

}  // namespace weft::compiler::spirv
