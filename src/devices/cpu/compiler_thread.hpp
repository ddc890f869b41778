#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <cstddef>

namespace weft::cpu {

// Clang and LLVM recurse as deeply as the source nests. Only the pages that they touch take memory.
inline constexpr size_t kCompilerStackBytes = size_t{256} << 20;

// Runs `work` on a new thread with that stack and the default floating-point mode, and waits for it.
// Where LLVM would end the process, the work is abandoned: its memory leaks, and the result is LLVM's message.
// Running out of memory abandons it too, and throws std::bad_alloc here.
llvm::Error runOnCompilerThread(llvm::function_ref<llvm::Error()> work);

}  // namespace weft::cpu
