#pragma once

#include "cli/command.hpp"

namespace weft::cli {

// Lines that say whether the ICD loader lists Weft in the environment as it is, and if not, why and what to do.
// Call it before anything else uses OpenCL.
Words diagnoseLoader();

}  // namespace weft::cli
