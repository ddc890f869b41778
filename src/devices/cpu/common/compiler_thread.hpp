#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <chrono>
#include <cstddef>

namespace weft::cpu {

// Clang and LLVM recurse as deeply as the source nests. Only the pages that they touch take memory.
inline constexpr size_t kCompilerStackBytes = size_t{256} << 20;

// Call once, before any use of LLVM. Where it would end the process on a thread of the application, it then throws.
void catchFailuresInLlvm();

// Runs `work` on a new thread with that stack, the default floating-point mode and the C locale, and waits for it.
// Where LLVM would end the process, the work is abandoned: its memory leaks, and the result is LLVM's message.
// Running out of memory abandons it too, and throws std::bad_alloc here. So does passing `cpuTime`, or asking for a
// gigabyte in one piece, and the result is then a TooCostly.
llvm::Error runOnCompilerThread(llvm::function_ref<llvm::Error()> work,
                                std::chrono::seconds cpuTime = std::chrono::seconds::max());

// On that thread: the size of its stack, which is less than kCompilerStackBytes when memory is short.
size_t compilerStackBytes();

// For compiler_hooks.cpp. On any other thread they do nothing.
// May abandon the work, and then frees `outgrown`.
void beforeAllocating(size_t bytes, void* outgrown = nullptr);
void countLocksHeld(int change);

}  // namespace weft::cpu
