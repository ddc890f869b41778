// The GPUs that Weft can imitate. A row holds only what has been measured on a card.
#pragma once

#include <cstdint>
#include <string_view>

#include "abi/device_limits.hpp"
#include "abi/kernel_info.hpp"

namespace weft {

// The limits that can be changed to a GPU's.
struct DeviceLimits {
  size_t groupSize = kMaxWorkGroupSize;      // WEFT_MAX_GROUP_SIZE
  size_t localBytes = kMaxLocalBytes;        // WEFT_MAX_LOCAL_MEMORY
  size_t constantBytes = kMaxConstantBytes;  // WEFT_MAX_CONSTANT_MEMORY
  size_t groupDepth = kMaxWorkGroupSize;
  size_t subBufferAlignment = kMaxAlignment;
  unsigned constantArgs = kMaxConstantArgs;
  unsigned samplers = kMaxSamplers;
  unsigned readImages = kMaxReadImageArgs;
  unsigned writtenImages = kMaxWriteImageArgs;

  // Constant memory is ordinary memory here, so only a limit that was asked for is enforced.
  bool boundsConstants() const { return constantBytes != kMaxConstantBytes; }
};

struct Card {
  std::string_view name;  // for WEFT_IMITATE
  DeviceLimits limits;
  // For cl_nv_device_attribute_query.
  uint32_t capabilityMajor;
  uint32_t capabilityMinor;
  uint32_t registersPerGroup;
  uint32_t copyEngines;
};

inline constexpr Card kCards[] = {
    // An H100 or an H200.
    {.name = "nvidia",
     .limits = {.groupSize = 1024,
                .localBytes = 48 << 10,
                .constantBytes = 64 << 10,
                .groupDepth = 64,
                .subBufferAlignment = 512,
                .constantArgs = 9,
                .samplers = 32,
                .readImages = 256,
                .writtenImages = 32},
     .capabilityMajor = 9,
     .capabilityMinor = 0,
     .registersPerGroup = 65536,
     .copyEngines = 3},
};

}  // namespace weft
