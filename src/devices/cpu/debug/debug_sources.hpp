#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// Writes each unit's source and headers into a folder of its own under WEFT_DEBUG, where a debugger can read them.
// Returns the whole program, compiled again with full debug information that points there.
llvm::Expected<std::unique_ptr<llvm::Module>> rebuildForDebugger(const ProgramContents& program,
                                                                 llvm::LLVMContext& context);

}  // namespace weft::cpu
