#pragma once

#include <string_view>

namespace weft::cpu {

// The ELF build id of this library: bytes that change whenever any of its code does. Empty if it was linked without.
std::string_view buildId();

}  // namespace weft::cpu
