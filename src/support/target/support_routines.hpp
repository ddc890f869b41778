#pragma once

#include <string_view>

namespace weft {

// A routine of the compiler's support library that only this architecture's code calls, or null.
const void* findTargetRoutine(std::string_view name);

}  // namespace weft
