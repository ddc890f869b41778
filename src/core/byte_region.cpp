#include "core/byte_region.hpp"

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>

#include "core/error.hpp"
#include "support/saturating.hpp"

namespace weft {
namespace {

size_t offsetOf(const ByteRegion& region, size_t x, size_t row, size_t slice) {
  return saturatingAdd(
      x, saturatingAdd(saturatingMultiply(row, region.rowPitch), saturatingMultiply(slice, region.slicePitch)));
}

}  // namespace

ByteRegion ByteRegion::rectangular(const size_t* origin, const size_t* region, size_t rowPitch, size_t slicePitch) {
  if (!origin || !region) fail(CL_INVALID_VALUE, "an origin or the region is NULL");
  ByteRegion result{0, rowPitch, slicePitch, {region[0], region[1], region[2]}};
  if (region[0] == 0 || region[1] == 0 || region[2] == 0)
    fail(CL_INVALID_VALUE, "region ", result.extent, " is empty; pass 1 for a dimension that is not used");

  if (result.rowPitch == 0) result.rowPitch = region[0];
  if (result.rowPitch < region[0]) fail(CL_INVALID_VALUE, "row pitch ", rowPitch, " is less than a row of ", region[0]);
  const size_t sliceBytes = saturatingMultiply(region[1], result.rowPitch);
  if (result.slicePitch == 0) result.slicePitch = sliceBytes;
  if (result.slicePitch < sliceBytes || slicePitch % result.rowPitch != 0)
    fail(CL_INVALID_VALUE, "slice pitch ", slicePitch, " must be at least ", sliceBytes,
         " and a multiple of the row pitch ", result.rowPitch);

  result.offset = offsetOf(result, origin[0], origin[1], origin[2]);
  if (saturatingAdd(result.offset, result.span()) > PTRDIFF_MAX)
    fail(CL_INVALID_VALUE, "region ", result.extent, " at ", Size3{origin[0], origin[1], origin[2]},
         " lies beyond any memory");
  return result;
}

size_t ByteRegion::span() const { return offsetOf(*this, extent[0], extent[1] - 1, extent[2] - 1); }

bool ByteRegion::overlaps(const ByteRegion& other) const {
  if (offset + span() <= other.offset || other.offset + other.span() <= offset) return false;
  if (other.rowCount() == 1) {
    const size_t row =
        *std::partition_point(boost::counting_iterator<size_t>(0), boost::counting_iterator<size_t>(rowCount() - 1),
                              [&](size_t index) { return rowStart(index) + extent[0] <= other.offset; });
    return rowStart(row) < other.offset + other.span();
  }
  if (rowCount() == 1) return other.overlaps(*this);
  for (size_t own = 0, others = 0; own < rowCount() && others < other.rowCount();) {
    if (rowStart(own) + extent[0] <= other.rowStart(others))
      ++own;
    else if (other.rowStart(others) + other.extent[0] <= rowStart(own))
      ++others;
    else
      return true;
  }
  return false;
}

}  // namespace weft
