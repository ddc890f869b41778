#pragma once

#include <string>

namespace weft::cli {

// Such as "/home/ada/.cache/weft: 12 entries, 340 KiB".
std::string describeCache();
// Returns how many entries it removed.
size_t clearCache();

}  // namespace weft::cli
