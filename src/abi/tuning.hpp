#pragma once

#include <cstdint>

namespace weft {

// Whether to make the transformations that pay only for some kernels.
enum class Tuning : uint8_t { ByCost, Never, Always };

}  // namespace weft
