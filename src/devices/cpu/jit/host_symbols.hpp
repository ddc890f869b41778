#pragma once

#include <string_view>

namespace weft::cpu {

// The address of a function that compiled code may call, or null. Nothing else in the process is within its reach.
const void* findHostSymbol(std::string_view name);

}  // namespace weft::cpu
