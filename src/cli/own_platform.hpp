#pragma once

#include <CL/cl.h>

namespace weft::cli {

// The Weft that belongs to this command. The command's OpenCL calls go straight to its dispatch table, so the machine
// needs no ICD loader.
cl_platform_id ownPlatform();

}  // namespace weft::cli
