// Single instructions that C++ has no word for.
#pragma once

#include <cstddef>

namespace weft {

inline constexpr size_t kCacheLineBytes = 64;

inline void prefetchForWriting(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes)
    asm("prefetchw %0" : : "m"(static_cast<const char*>(start)[offset]));
}

// For each iteration of a loop that waits.
inline void relaxCpu() { __builtin_ia32_pause(); }

// Makes the calling function the outermost frame of a backtrace.
[[gnu::always_inline]] inline void endBacktracesHere() { asm volatile(".cfi_undefined rip"); }

}  // namespace weft
