#pragma once

#include <cstdint>

namespace weft {

enum class BuildStep : uint8_t { Build, Compile, Link };

}  // namespace weft
