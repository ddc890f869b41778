#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>

namespace weft {

// Which work-items share a vector.
struct LaneLayout {
  static constexpr unsigned kCount = 6;

  // The dimension along which a vector's work-items are neighbours.
  uint8_t dimension = 0;
  // Each lane has a work-group of its own: the groups are the neighbours, and all lanes have the same local id.
  bool acrossGroups = false;

  static LaneLayout numbered(unsigned number) { return {static_cast<uint8_t>(number % 3), number >= 3}; }
  unsigned number() const { return dimension + (acrossGroups ? 3 : 0); }
  // The dimensions of a box, from the innermost loop's out. Code that has z innermost in memory has x outermost.
  std::array<uint8_t, 3> walkingOrder() const {
    if (acrossGroups || dimension == 0) return {0, 1, 2};
    return dimension == 1 ? std::array<uint8_t, 3>{1, 0, 2} : std::array<uint8_t, 3>{2, 1, 0};
  }
  bool operator==(const LaneLayout&) const = default;
};

// What a launch knows and the build did not. One kernel is compiled once for each key that it meets.
struct VariantKey {
  static constexpr int64_t kOffsetMargin = 1 << 20;

  // The most work-items per vector that suit the launch: a power of two. The compiler may use fewer.
  uint8_t width = 1;
  // The width is that of two registers. The compiler halves it unless the kernel gains from that.
  bool paired = false;
  LaneLayout lanes;
  // By number, the width that the launch could have in each other layout, or zero. The compiler may ask for one of
  // them.
  std::array<uint8_t, LaneLayout::kCount> offeredWidths{};
  // For lanes across groups, taken or offered: how many have a group, if the workers' shares fill no vector. Else zero.
  uint8_t busyLanes = 0;
  // Any offset within any memory argument, give or take kOffsetMargin, fits a signed integer of this many bits.
  uint8_t offsetBits = 32;
  // Each box is one work-group, or one for each lane. Always so for a kernel that shares within groups.
  bool groupBoxes = false;
  // Every box's extent along the lane dimension is a multiple of the width, so no vector starts with idle lanes.
  bool fullVectors = false;
  // The box's work-items are one row, by linear local id, so that each vector is a sub-group.
  bool flatGroups = false;
  // Bit d says that the last group along dimension d is smaller than the others.
  uint8_t shortGroups = 0;
  uint8_t subGroupSize = 0;  // for a kernel that has collectives
  bool zeroOffset = false;
  // Every global id, and every global size, is below 2^31 - 256.
  bool smallIds = false;
  // The range has so many work-items that a word from each would not fit the last-level cache.
  bool outgrowsCaches = false;
  // Some memory argument is too large to stay in the caches.
  bool hasLargeArgument = false;
  // Every memory argument has kMemorySlack around it.
  bool slack = false;
  // No two memory arguments overlap.
  bool disjointArguments = false;
  // The host may change what an argument points to while the kernel runs: it is fine-grained SVM or system memory.
  bool sharesWithHost = false;
  // Some argument does not point to the start of its object. Only checked code depends on that.
  bool hasInnerPointer = false;
  // As it was enqueued. Zeros where the code reads the local size at run time.
  std::array<uint32_t, 3> localSize{};
  // The first word of each image and sampler argument's slot, in argument order. Empty where the code reads them.
  boost::container::small_vector<uint32_t, 8> boundWords;

  bool hasShortGroup(unsigned dimension) const { return (shortGroups >> dimension & 1) != 0; }
  bool operator==(const VariantKey&) const = default;
};

}  // namespace weft
