// Tells a debugger of the names that leave no trace in Clang's code: macros, and program-scope samplers.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

// `module` is what `compiler` has just made, with debug information.
void describeMacrosAndSamplers(const clang::CompilerInstance& compiler, llvm::Module& module);

}  // namespace weft::compiler
