#pragma once

#include <ucontext.h>

#include <cstdint>

namespace weft {

// Of the addresses that Linux gives a process unless it asks for higher ones.
inline constexpr unsigned kAddressBits = 48;

// From the address that a watchpoint reports to the instruction after the access.
inline constexpr uintptr_t kWatchedAccessBytes = 4;

inline void prefetchLineForWriting(const char& byte) { __builtin_prefetch(&byte, /*rw=*/1); }

// For each iteration of a loop that waits. `yield` would take no time on most cores.
inline void relaxCpu() { asm volatile("isb"); }

// Makes the calling function the outermost frame of a backtrace.
[[gnu::always_inline]] inline void endBacktracesHere() { asm volatile(".cfi_undefined x30"); }

// The instruction that a signal interrupted, from its handler's last argument.
inline uintptr_t interruptedAt(const void* context) { return static_cast<const ucontext_t*>(context)->uc_mcontext.pc; }

}  // namespace weft
