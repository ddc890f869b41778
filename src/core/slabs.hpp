// Blocks of medium size, cut from slabs of Pages. A block's neighbours and its slab's margins are its margins, and
// reusing one costs neither a system call nor a page fault.
#pragma once

#include <cstddef>

namespace weft {

class Slab;

struct SlabBlock {
  Slab* slab = nullptr;
  std::byte* data = nullptr;  // aligned to kMaxAlignment, with kMemorySlack bytes of its own on either side
  bool isZeroed = false;
};

inline constexpr size_t kMinSlabBlockBytes = 4 << 10;
inline constexpr size_t kMaxSlabBlockBytes = 1 << 20;

// Throws std::bad_alloc.
SlabBlock takeSlabBlock(size_t bytes);
void returnSlabBlock(const SlabBlock& block) noexcept;

}  // namespace weft
