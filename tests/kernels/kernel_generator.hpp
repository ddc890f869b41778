// Writes random kernels whose results are fully defined, so that any two correct compilers agree on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/session.hpp"

namespace weft::test {

inline constexpr unsigned kInputWords = 1024;
inline constexpr unsigned kOutputWordsPerItem = 32;
inline constexpr unsigned kCounterWords = 8;

// The kernel is `k(global const uint* in, global uint* out, global uint* counters, uint u0, uint u1)`.
struct RandomKernel {
  std::string source;
  Range range;
  size_t items;
};

RandomKernel generateKernel(uint32_t seed);

}  // namespace weft::test
