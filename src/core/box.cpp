#include "core/box.hpp"

#include "core/error.hpp"
#include "core/saturating.hpp"

namespace weft {
namespace {

size_t offsetOf(const Box& box, size_t x, size_t row, size_t slice) {
  return saturatingAdd(x,
                       saturatingAdd(saturatingMultiply(row, box.rowPitch), saturatingMultiply(slice, box.slicePitch)));
}

size_t rowCount(const Box& box) { return box.extent[1] * box.extent[2]; }

size_t rowStart(const Box& box, size_t index) {
  return offsetOf(box, box.offset, index % box.extent[1], index / box.extent[1]);
}

}  // namespace

Box Box::rectangular(const size_t* origin, const size_t* region, size_t rowPitch, size_t slicePitch) {
  if (!origin || !region) fail(CL_INVALID_VALUE, "an origin or the region is NULL");
  Box box{0, rowPitch, slicePitch, {region[0], region[1], region[2]}};
  if (region[0] == 0 || region[1] == 0 || region[2] == 0)
    fail(CL_INVALID_VALUE, "region ", box.extent, " is empty; pass 1 for a dimension that is not used");

  if (box.rowPitch == 0) box.rowPitch = region[0];
  if (box.rowPitch < region[0]) fail(CL_INVALID_VALUE, "row pitch ", rowPitch, " is less than a row of ", region[0]);
  const size_t sliceBytes = saturatingMultiply(region[1], box.rowPitch);
  if (box.slicePitch == 0) box.slicePitch = sliceBytes;
  if (box.slicePitch < sliceBytes || slicePitch % box.rowPitch != 0)
    fail(CL_INVALID_VALUE, "slice pitch ", slicePitch, " must be at least ", sliceBytes,
         " and a multiple of the row pitch ", box.rowPitch);

  box.offset = offsetOf(box, origin[0], origin[1], origin[2]);
  if (saturatingAdd(box.offset, box.span()) > PTRDIFF_MAX)
    fail(CL_INVALID_VALUE, "region ", box.extent, " at ", Size3{origin[0], origin[1], origin[2]},
         " lies beyond any memory");
  return box;
}

size_t Box::span() const { return offsetOf(*this, extent[0], extent[1] - 1, extent[2] - 1); }

bool Box::overlaps(const Box& other) const {
  if (offset + span() <= other.offset || other.offset + other.span() <= offset) return false;
  for (size_t own = 0, others = 0; own < rowCount(*this) && others < rowCount(other);) {
    if (rowStart(*this, own) + extent[0] <= rowStart(other, others))
      ++own;
    else if (rowStart(other, others) + other.extent[0] <= rowStart(*this, own))
      ++others;
    else
      return true;
  }
  return false;
}

}  // namespace weft
