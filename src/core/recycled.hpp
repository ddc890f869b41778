#pragma once

#include <cstddef>

namespace weft {

// Objects of a derived class come from free lists, so that a steady stream of commands allocates nothing.
// They are aligned to kAlignment; those larger than 4 KiB come from the heap.
struct Recycled {
  static constexpr size_t kAlignment = 128;

  static void* operator new(size_t bytes);
  static void operator delete(void* block, size_t bytes) noexcept;
};

}  // namespace weft
