// What C++ has no word for: single instructions, a signal's registers, the width of an address.
#pragma once

#include <cstddef>

#if defined(__aarch64__)
#include "support/target/aarch64/machine.hpp"
#else
#include "support/target/x86/machine.hpp"
#endif

namespace weft {

inline constexpr size_t kCacheLineBytes = 64;

inline void prefetchForWriting(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes)
    prefetchLineForWriting(static_cast<const char*>(start)[offset]);
}

}  // namespace weft
