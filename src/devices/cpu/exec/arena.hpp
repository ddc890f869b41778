#pragma once

#include <cstddef>

#include "core/allocation.hpp"

namespace weft::cpu {

// Memory that a worker keeps from one launch to the next.
class Arena {
 public:
  // Its contents are arbitrary. Fails with CL_OUT_OF_RESOURCES.
  std::byte* reserve(size_t bytes) {
    if (bytes > capacity_ || (capacity_ > kKeptBytes && bytes < capacity_ / 4)) resize(bytes);
    return memory_.data();
  }

 private:
  // An arena larger than this is given back when a launch needs far less.
  static constexpr size_t kKeptBytes = size_t{16} << 20;

  void resize(size_t bytes);

  Allocation memory_;
  size_t capacity_ = 0;
};

}  // namespace weft::cpu
