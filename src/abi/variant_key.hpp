#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>

namespace weft {

// What a launch knows and the build did not. One kernel is compiled once for each key that it meets.
struct VariantKey {
  static constexpr int64_t kOffsetMargin = 1 << 20;

  // The most work-items per vector that suit the launch: a power of two. The compiler may use fewer.
  uint8_t width = 1;
  // The width is that of two registers. The compiler halves it unless the kernel gains from that.
  bool paired = false;
  // The dimension along which a vector's work-items are neighbours.
  uint8_t laneDimension = 0;
  // Any offset within any memory argument, give or take kOffsetMargin, fits a signed integer of this many bits.
  uint8_t offsetBits = 32;
  // Each box is one work-group. Always so for a kernel that shares within groups.
  bool groupBoxes = false;
  // Every box's extent along the lane dimension is a multiple of the width, so no vector starts with idle lanes.
  bool fullVectors = false;
  bool zeroOffset = false;
  // Every global id, and every global size, is below 2^31 - 256.
  bool smallIds = false;
  // The range has so many work-items that a word from each would not fit the last-level cache.
  bool outgrowsCaches = false;
  // Every memory argument has kMemorySlack around it.
  bool slack = false;
  // No two memory arguments overlap.
  bool disjointArguments = false;
  // Zeros where the code reads the local size at run time.
  std::array<uint32_t, 3> localSize{};
  // The first word of each image and sampler argument's slot, in argument order. Empty where the code reads them.
  boost::container::small_vector<uint32_t, 8> boundWords;

  bool operator==(const VariantKey&) const = default;
};

}  // namespace weft
