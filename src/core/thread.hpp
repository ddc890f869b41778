#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace weft {

// Starts a detached thread with a large stack, which takes no signal but its own faults. Returns whether it started.
[[nodiscard]] bool startThread(const char* name, void* (*body)(void*), void* argument);

// Runs `body` on a thread that takes the same signals, and waits for it. Returns whether it started.
// Now and then meanwhile, `watch` is told how much CPU time the thread has used.
[[nodiscard]] bool runOnNewThread(size_t stackBytes, void* (*body)(void*), void* argument,
                                  const std::function<void(std::chrono::seconds)>& watch);

// What is left of the calling thread's stack, or 0 if it runs on a stack of the application's own making.
size_t stackBytesLeft();

}  // namespace weft
