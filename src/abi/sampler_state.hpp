// A sampler as a kernel sees it. runtime/builtins/image_descriptors.h has the same layout in OpenCL C.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "abi/descriptor_words.h"

namespace weft {

// Each field after the word counts only if the word says so. A literal sampler is therefore its bits, then zeros.
struct SamplerState {
  uint32_t word;  // a SamplerWord
  float lodMin;
  float lodMax;
  std::array<uint32_t, 4> borderColor;  // the bits of four floats, ints or uints, as the read function returns them
};

static_assert(std::is_trivially_copyable_v<SamplerState> && sizeof(SamplerState) == 28);

}  // namespace weft
