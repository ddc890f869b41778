// Copies and fills of regions of bytes, for buffers and images alike. A device turns them into commands.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "abi/kernel_info.hpp"
#include "core/memory.hpp"

namespace weft {

// Where a region lies. Extents that go with it count bytes, rows and slices.
struct Strided {
  std::byte* data = nullptr;  // the region's first byte
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  Ref<Memory> owner;  // kept alive by the command; null for the application's memory
};

// A region in the application's memory. A copy never writes to its source, so that may be const.
inline Strided hostRegion(const void* data, size_t rowPitch = 0, size_t slicePitch = 0) {
  return {static_cast<std::byte*>(const_cast<void*>(data)), rowPitch, slicePitch, nullptr};
}

inline constexpr size_t kMaxPatternBytes = 128;

}  // namespace weft
