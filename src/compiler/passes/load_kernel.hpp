#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string_view>

namespace weft::compiler {

// Reads one kernel, and what it reaches, from an executable's bitcode. The rest is never parsed.
llvm::Expected<std::unique_ptr<llvm::Module>> loadKernel(std::string_view bitcode, llvm::StringRef name,
                                                         llvm::LLVMContext& context);

}  // namespace weft::compiler
