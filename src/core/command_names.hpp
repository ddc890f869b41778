#pragma once

#include <CL/cl.h>

namespace weft {

// Such as "clEnqueueReadBuffer".
const char* callThatQueues(cl_command_type type);

}  // namespace weft
