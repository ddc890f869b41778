// Weft's threads do not survive a fork, so a child that inherits a running platform is refused instead of left to hang.
#pragma once

#include <atomic>

namespace weft {

// Call before starting the first thread.
void refuseForkedChildren();

extern std::atomic<bool> isForkedChild;
[[noreturn]] void failInForkedChild();

}  // namespace weft
