#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

struct KernelParameter {
  Id type;
  llvm::StringRef name;  // may be empty
};

// As Clang does, makes the kernel a stub that calls its body, with the metadata that describes its arguments.
llvm::Function& defineKernel(Reader& reader, const EntryPoint& entry, llvm::Function& body,
                             llvm::ArrayRef<KernelParameter> parameters);

}  // namespace weft::compiler::spirv
