#pragma once

#include <cstddef>

#include "abi/kernel_info.hpp"

namespace weft {

// A region of bytes within linear memory. Its rows lie in rising order and do not overlap.
struct ByteRegion {
  size_t offset;
  size_t rowPitch;
  size_t slicePitch;
  Size3 extent;  // bytes, rows and slices

  static ByteRegion linear(size_t offset, size_t bytes) { return {offset, bytes, bytes, {bytes, 1, 1}}; }
  // From the arguments of a clEnqueue*Rect, where a pitch of 0 means no gap. Fails with CL_INVALID_VALUE.
  static ByteRegion rectangular(const size_t* origin, const size_t* region, size_t rowPitch, size_t slicePitch);

  // Rows are numbered through all the slices.
  size_t rowCount() const { return extent[1] * extent[2]; }
  size_t rowStart(size_t row) const { return offset + row % extent[1] * rowPitch + row / extent[1] * slicePitch; }
  // From its first byte to just past its last.
  size_t span() const;
  // Whether they have a byte in common. Rows of one may lie between rows of the other.
  bool overlaps(const ByteRegion& other) const;
};

}  // namespace weft
