// Size arithmetic that sticks at SIZE_MAX, so that an overflow fails the bounds check that follows it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

constexpr size_t saturatingAdd(size_t a, size_t b) {
  size_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

constexpr size_t saturatingMultiply(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

}  // namespace weft
