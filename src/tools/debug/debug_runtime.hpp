#pragma once

#include <string_view>

namespace weft::debug {

// What a debugging variant calls in place of the loops and the ids that other variants have compiled in. Null for any
// other name.
const void* findDebugSymbol(std::string_view name);

}  // namespace weft::debug
