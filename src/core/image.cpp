#include "core/image.hpp"

#include <algorithm>
#include <cstring>

#include "abi/memory_slack.hpp"
#include "core/settings.hpp"
#include "support/saturating.hpp"

namespace weft {
namespace {

size_t checkedAllocationSize(const Context& context, const ImageLayout& layout) {
  const size_t limit = context.firstDevice().maxAllocationBytes();
  if (layout.bytes() > limit)
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image needs ", layout.bytes(),
         " bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is ", limit);
  return layout.bytes();
}

size_t checkedViewSize(const Memory& buffer, const ImageLayout& layout) {
  if (layout.bytes() > buffer.size())
    fail(CL_INVALID_IMAGE_SIZE, "the image needs ", layout.bytes(), " bytes, and its buffer has ", buffer.size());
  return layout.bytes();
}

ImageLevel describe(const ImageLayout& layout, std::byte* data) {
  ImageLevel level{data, layout.rowStride(layout.pitches), layout.pitches.slice};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<int32_t>(layout.size[axis]);
    level.size[axis] = size;
    // Only an image buffer is too long for a float to count, and it is never sampled.
    if (layout.kind.id == CL_MEM_OBJECT_IMAGE1D_BUFFER) continue;
    level.extent[axis] = static_cast<float>(size);
    level.last[axis] = static_cast<float>(size - 1);
    level.lastPair[axis] = static_cast<float>(std::max(size - 2, 0));
  }
  return level;
}

}  // namespace

bool ImageRegion::overlaps(const ImageRegion& other) const {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (origin[axis] >= other.origin[axis] + other.size[axis] || other.origin[axis] >= origin[axis] + size[axis])
      return false;
  return level == other.level;
}

Image::Image(Context& context, cl_mem_flags flags, const ImageLayout& layout, void* hostPointer)
    : Memory(context, layout.kind.id, flags, checkedAllocationSize(context, layout), hostPointer), layout_(layout) {
  describeLevels();
  if (flags & CL_MEM_COPY_HOST_PTR) copyFrom(static_cast<const std::byte*>(hostPointer));
}

Image::Image(Memory& parent, cl_mem_flags flags, const ImageLayout& layout)
    : Memory(parent, layout.kind.id, flags, 0, checkedViewSize(parent, layout)), layout_(layout) {
  describeLevels();
}

Memory* Image::buffer() const {
  Memory* source = parent();
  while (source && !source->isBuffer()) source = source->parent();
  return source;
}

void Image::describeLevels() {
  std::byte* next = data();
  for (unsigned index = 0; index < layout_.levelCount; ++index) {
    const ImageLayout level = layout_.level(index);
    levels_.push_back(describe(level, next));
    next += level.bytes();
  }

  const auto& smallest = levels_.back().size;
  uint32_t word = format().word();
  if (size() <= INT32_MAX - kMemorySlack) word |= kImageCompact;
  if (levels_.size() > 1) word |= kImageHasMipmaps;
  if (std::count(smallest.begin(), smallest.begin() + layout_.kind.dimensions, 1) != 0) word |= kImageThin;
  if (settings().card) word |= kImageGpuFilter;
  view_ = {word, format().order.id, format().type.id, layout_.levelCount, levels_.data(), levels_.front()};
}

// Row by row: a window into a larger picture has no padding after its last row.
void Image::copyFrom(const std::byte* source) {
  const ImageLevel& level = view_.base;
  const size_t rowBytes = layout_.size[0] * format().texelBytes();
  for (size_t z = 0; z < layout_.size[2]; ++z) {
    for (size_t y = 0; y < layout_.size[1]; ++y) {
      const size_t offset = z * level.slicePitch + y * level.rowPitch;
      std::memcpy(level.data + offset, source + offset, rowBytes);
    }
  }
}

ImageRegion Image::checkedRegion(const size_t* origin, const size_t* region) const {
  if (!origin || !region) fail(CL_INVALID_VALUE, "the ", origin ? "region" : "origin", " is null");
  ImageRegion result{0, {origin[0], origin[1], origin[2]}, {region[0], region[1], region[2]}};

  if (levels_.size() > 1) {
    // The level follows the coordinates, so it may be a fourth number.
    const unsigned slot = layout_.kind.axes();
    if (origin[slot] >= levels_.size())
      fail(CL_INVALID_MIP_LEVEL, "origin[", slot, "] names mip level ", origin[slot], " of an image that has ",
           levels_.size());
    result.level = origin[slot];
    if (slot < 3) result.origin[slot] = 0;
  }

  const Size3 size = layout_.level(result.level).size;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (result.size[axis] == 0)
      fail(CL_INVALID_VALUE, "the region ", result.size, " is empty; give 1 along axes that the image lacks");
    if (saturatingAdd(result.origin[axis], result.size[axis]) > size[axis])
      fail(CL_INVALID_VALUE, "the region ", result.size, " at ", result.origin, " leaves a ", layout_.kind.name,
           " of size ", size);
  }
  return result;
}

Strided Image::locate(const ImageRegion& region) {
  const ImageLevel& level = levels_[region.level];
  const auto [x, y, z] = region.origin;
  return {level.data + z * level.slicePitch + y * level.rowPitch + x * format().texelBytes(), level.rowPitch,
          level.slicePitch, this};
}

Size3 Image::extent(const ImageRegion& region) const {
  return {region.size[0] * format().texelBytes(), region.size[1], region.size[2]};
}

}  // namespace weft
