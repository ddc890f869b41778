#pragma once

namespace weft {

// The release, as "major.minor.patch".
const char* version();

}  // namespace weft
