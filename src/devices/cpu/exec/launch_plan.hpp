// Cuts a range of work-items into boxes, the units that workers share out.
#pragma once

#include <cstdint>
#include <optional>

#include "abi/kernel_abi.hpp"
#include "abi/kernel_info.hpp"
#include "abi/variant_key.hpp"

namespace weft::cpu {

// A valid, non-empty range. Unused dimensions have size 1 and offset 0.
struct LaunchRange {
  uint32_t dimensions = 1;
  Size3 globalSize{1, 1, 1};
  Size3 globalOffset{};
  Size3 localSize{};  // zeros if neither the application nor the kernel's attribute gave one

  size_t maxGroupSize = SIZE_MAX;  // for a local size that is left to the plan
  bool needsWholeGroups = false;   // even if the kernel shares nothing within them

  std::optional<LaneLayout> lanes;  // one that the plan without it offered
  unsigned subGroupSize = 0;

  bool operator==(const LaunchRange&) const = default;
};

struct LaunchPlan {
  LaunchRange range;  // with the local size chosen
  Size3 boxSize{};
  Size3 boxCount{};
  unsigned groupsPerBox = 1;  // more only for lanes across groups
  VariantKey key;             // but for the fields that follow from the arguments

  uint64_t boxes() const { return boxCount[0] * boxCount[1] * boxCount[2]; }
  // How many vectors of `width` work-items make up a work-group.
  uint64_t gangsPerGroup(unsigned width) const;

  // For lanes across groups: makes each box as many groups as the code has busy lanes.
  void fitBoxesTo(unsigned width);

  // Sets the fields that are the same for every box.
  void describe(WorkContext& context) const;
  // Runs the boxes numbered [first, last) on a described context.
  void run(KernelEntry entry, const std::byte* arguments, WorkContext& context, uint64_t first, uint64_t last) const;
};

// A `generic` plan's key binds neither sizes nor offsets, so a kernel has few such variants whatever its launches.
LaunchPlan planLaunch(const KernelInfo& kernel, const LaunchRange& range, unsigned maxWidth, unsigned workers,
                      bool generic = false);

// Offers the compiler the other layouts that suit the range. With `isEager`, also those that leave workers idle.
void offerLayouts(LaunchPlan& plan, const KernelInfo& kernel, size_t localBytes, unsigned maxWidth, unsigned workers,
                  bool isEager);

// Offers the compiler two vectors at a time, if the plan's boxes and groups hold whole pairs of full ones.
void offerPairs(LaunchPlan& plan, const KernelInfo& kernel);

}  // namespace weft::cpu
