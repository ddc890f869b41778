#include "core/image_layout.hpp"

#include <algorithm>
#include <bit>

#include "abi/device_limits.hpp"
#include "core/error.hpp"
#include "support/saturating.hpp"

namespace weft {
namespace {

constexpr ImageKind kImageKinds[] = {
    {CL_MEM_OBJECT_IMAGE1D, "1D image", 1, false, {kMaxImage2dSize, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "1D image buffer", 1, false, {kMaxImageBufferTexels, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "1D image array", 1, true, {kMaxImage2dSize, kMaxImageArraySize, 1}},
    {CL_MEM_OBJECT_IMAGE2D, "2D image", 2, false, {kMaxImage2dSize, kMaxImage2dSize, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "2D image array", 2, true, {kMaxImage2dSize, kMaxImage2dSize, kMaxImageArraySize}},
    {CL_MEM_OBJECT_IMAGE3D, "3D image", 3, false, {kMaxImage3dSize, kMaxImage3dSize, kMaxImage3dSize}},
};

size_t rowsPerSlice(const ImageKind& kind, const Size3& size) { return kind.dimensions > 1 ? size[1] : 1; }
size_t sliceCount(const ImageKind& kind, const Size3& size) { return kind.dimensions > 1 ? size[2] : size[1]; }

Size3 parseSize(const ImageKind& kind, const cl_image_desc& description, DescriptionErrors errors) {
  Size3 size{description.image_width, description.image_height, description.image_depth};
  std::fill(size.begin() + kind.dimensions, size.end(), 1);
  if (kind.layered) size[kind.dimensions] = description.image_array_size;
  for (unsigned axis = 0; axis < kind.axes(); ++axis) {
    if (size[axis] == 0) fail(errors.empty, "a ", kind.name, " of size ", size, " has no texels");
    if (size[axis] > kind.maxSize[axis])
      fail(errors.tooLarge, "a ", kind.name, " of size ", size, " is past the limit of ", kind.maxSize);
  }
  return size;
}

Pitches parsePitches(const ImageLayout& layout, const cl_image_desc& description, bool hasHostPointer,
                     DescriptionErrors errors) {
  const Pitches given{description.image_row_pitch, layout.kind.hasSlices() ? description.image_slice_pitch : 0};
  if (!hasHostPointer && !description.buffer && (given.row != 0 || given.slice != 0))
    fail(errors.other, "pitches describe a host pointer or a buffer; without one they must be 0");
  const Pitches pitches = layout.checkedPitches(layout.size, given, errors.other);
  const size_t texel = layout.format.texelBytes();
  if (pitches.row % texel != 0)
    fail(errors.splitTexel, "the row pitch ", pitches.row, " is not a multiple of the texel size ", texel);
  if (pitches.slice % pitches.row != 0)
    fail(pitches.slice % texel != 0 ? errors.splitTexel : errors.other, "the slice pitch ", pitches.slice,
         " is not a multiple of the row pitch ", pitches.row);
  return pitches;
}

unsigned parseLevelCount(const ImageLayout& layout, const cl_image_desc& description, bool hasHostPointer,
                         cl_int error) {
  const unsigned count = description.num_mip_levels;
  if (count <= 1) return 1;
  if (hasHostPointer || description.buffer) fail(error, "a mipmapped image cannot be made from existing memory");
  const size_t longest = *std::max_element(layout.size.begin(), layout.size.begin() + layout.kind.dimensions);
  const unsigned most = std::bit_width(longest);
  if (count > most)
    fail(error, "a ", layout.kind.name, " of size ", layout.size, " has at most ", most, " mip levels, not ", count);
  return count;
}

}  // namespace

std::span<const ImageKind> imageKinds() { return kImageKinds; }

const ImageKind* findImageKind(cl_mem_object_type type) {
  const auto* kind = std::ranges::find(kImageKinds, type, &ImageKind::id);
  return kind == std::end(kImageKinds) ? nullptr : kind;
}

Pitches ImageLayout::checkedPitches(const Size3& regionSize, Pitches given, cl_int error) const {
  const size_t leastRow = regionSize[0] * format.texelBytes();
  const size_t row = given.row != 0 ? given.row : leastRow;
  if (row < leastRow) fail(error, "the row pitch ", row, " is less than the ", leastRow, " bytes of a row");

  const size_t leastSlice = saturatingMultiply(row, rowsPerSlice(kind, regionSize));
  const size_t slice = given.slice != 0 ? given.slice : leastSlice;
  if (slice < leastSlice) fail(error, "the slice pitch ", slice, " is less than the ", leastSlice, " bytes of a slice");

  if (saturatingMultiply(slice, sliceCount(kind, regionSize)) > PTRDIFF_MAX)
    fail(error, "with pitches ", row, " and ", slice, ", ", regionSize, " texels would not fit the address space");
  return {row, slice};
}

ImageLayout ImageLayout::level(unsigned index) const {
  ImageLayout result = *this;
  result.levelCount = 1;
  if (index == 0) return result;
  for (unsigned axis = 0; axis < kind.dimensions; ++axis) result.size[axis] = std::max<size_t>(size[axis] >> index, 1);
  result.pitches.row = result.size[0] * format.texelBytes();
  result.pitches.slice = result.pitches.row * rowsPerSlice(kind, result.size);
  return result;
}

size_t ImageLayout::bytes() const {
  size_t total = pitches.slice * sliceCount(kind, size);
  for (unsigned index = 1; index < levelCount; ++index) total += level(index).bytes();
  return total;
}

ImageLayout parseImageLayout(const cl_image_format* format, const cl_image_desc& description, bool hasHostPointer,
                             DescriptionErrors errors) {
  const ImageKind* kind = findImageKind(description.image_type);
  if (!kind) fail(errors.other, Hex{description.image_type}, " is not an image type");
  if (description.num_samples != 0) fail(errors.other, "num_samples is ", description.num_samples, "; it must be 0");

  ImageLayout layout{*kind, parseImageFormat(format, kind->id), parseSize(*kind, description, errors)};
  layout.pitches = parsePitches(layout, description, hasHostPointer, errors);
  layout.levelCount = parseLevelCount(layout, description, hasHostPointer, errors.other);
  return layout;
}

}  // namespace weft
