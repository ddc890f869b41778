// Finds the dialect of OpenCL C in which a unit builds.
#pragma once

#include "compiler/frontend/run_clang.hpp"

namespace weft::compiler {

// Compiles as the options say. Source that they leave to the default is OpenCL C 1.2 if it can be, and else 3.0 with
// a warning, as GPUs take it.
// With `prefersLater` it is 3.0 if it can be.
ClangResult compileUnit(const std::string& source, UnitOptions options, Version device, bool prefersLater,
                        const llvm::IntrusiveRefCntPtr<HeaderFiles>& files, llvm::LLVMContext& context);

// Whether units of OpenCL C 1.x and later ones were linked into it. They disagree on what a plain pointer is.
bool mixesDialects(const llvm::Module& module);

}  // namespace weft::compiler
