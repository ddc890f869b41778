#pragma once

#include <cstddef>

namespace weft {

// Memory that Weft allocates for kernels has this many readable bytes before and after it. A vector load may then
// run past the ends for its inactive lanes, and needs no mask. CL_MEM_USE_HOST_PTR memory has no such slack.
inline constexpr size_t kMemorySlack = 256;

}  // namespace weft
