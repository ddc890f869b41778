#pragma once

#include <string_view>

namespace weft {

// Starts the name of each entry. LLVM's pruning deletes no file with another name, and nor does `weft cache`, so the
// directory may hold the user's own.
inline constexpr std::string_view kCacheEntryPrefix = "llvmcache-";

}  // namespace weft
