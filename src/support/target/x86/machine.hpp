#pragma once

#include <ucontext.h>

#include <cstdint>

namespace weft {

// Of the addresses that Linux gives a process unless it asks for higher ones.
inline constexpr unsigned kAddressBits = 47;

// From the address that a watchpoint reports to the instruction after the access.
inline constexpr uintptr_t kWatchedAccessBytes = 0;

inline void prefetchLineForWriting(const char& byte) { asm("prefetchw %0" : : "m"(byte)); }

// For each iteration of a loop that waits.
inline void relaxCpu() { __builtin_ia32_pause(); }

// Makes the calling function the outermost frame of a backtrace.
[[gnu::always_inline]] inline void endBacktracesHere() { asm volatile(".cfi_undefined rip"); }

// The instruction that a signal interrupted, from its handler's last argument.
inline uintptr_t interruptedAt(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

}  // namespace weft
