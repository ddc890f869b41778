#pragma once

#include <cstddef>

namespace weft {

// Starts a detached thread with a large stack, which takes no signal but its own faults. Returns whether it started.
[[nodiscard]] bool startThread(const char* name, void* (*body)(void*), void* argument);

// What is left of the calling thread's stack, or 0 if it runs on a stack of the application's own making.
size_t stackBytesLeft();

}  // namespace weft
