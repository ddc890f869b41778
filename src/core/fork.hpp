// Threads do not survive a fork, so a child that inherits work or locks of Weft's is refused instead of left to hang.
#pragma once

#include <atomic>

namespace weft {

// From now on. Call before starting a thread that never ends.
void refuseForkedChildren();

// The same for as long as it lives: a child that is forked meanwhile would find the work half done for ever.
class ForkRefusal {
 public:
  ForkRefusal();
  ForkRefusal(const ForkRefusal&) = delete;
  ~ForkRefusal();
};

extern std::atomic<bool> isForkedChild;
[[noreturn]] void failInForkedChild();

}  // namespace weft
