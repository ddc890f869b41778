#pragma once

#include <string>

namespace weft {

// The ELF build id of the running executable, in hexadecimal. It changes whenever any of its code does.
std::string executableBuildId();

}  // namespace weft
