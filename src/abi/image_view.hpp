// An image as a kernel sees it. runtime/builtins/image_descriptors.h has the same layout in OpenCL C.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "abi/descriptor_words.h"

namespace weft {

// One mip level. An array's layers are its last axis: the rows of a 1D array, the slices of a 2D array.
struct ImageLevel {
  std::byte* data;
  uint64_t rowPitch;
  uint64_t slicePitch;
  std::array<int32_t, 3> size;  // 1 along axes that the image lacks
  // Kept as floats, so that no sample has to convert them.
  std::array<float, 3> extent;    // size
  std::array<float, 3> last;      // size - 1
  std::array<float, 3> lastPair;  // max(size - 2, 0): where the last two neighbours start
};

struct ImageView {
  uint32_t word;  // an ImageWord
  uint32_t channelOrder;
  uint32_t channelType;
  uint32_t levelCount;
  const ImageLevel* levels;  // all of them, owned by the image
  ImageLevel base;           // level 0 again, within reach of the argument block
};

static_assert(std::is_trivially_copyable_v<ImageView> && sizeof(ImageLevel) == 72 && sizeof(ImageView) == 96);

}  // namespace weft
