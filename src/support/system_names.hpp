// What the C library has a call for only since version 2.30 or later.
#pragma once

#include <sys/types.h>

namespace weft {

pid_t threadId();
// As "SIGSEGV"; null for a signal that has only a number. Safe in a signal handler.
const char* signalName(int signal);

}  // namespace weft
