// Clocks, locks and sleeping, for paths where a system call would cost more than the work.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "support/fork.hpp"
#include "support/target/machine.hpp"

namespace weft {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

// For sections of a few instructions. A forked child does not wait for a holder that was left behind in its parent.
class SpinLock {
 public:
  void lock() {
    if (!tryLock()) lockContended();
  }
  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  bool tryLock() {
    const uint32_t own = forkGeneration();
    return holder_.exchange(own, std::memory_order_acquire) != own;
  }
  void lockContended();

  std::atomic<uint32_t> holder_{0};  // its process's forkGeneration
};

// Returns whether the condition came true within the time.
template <class Condition>
bool spinUntil(Duration limit, Condition condition) {
  if (condition()) return true;
  for (const Clock::time_point end = Clock::now() + limit; Clock::now() < end;) {
    relaxCpu();
    if (condition()) return true;
  }
  return false;
}

// std::atomic::wait has no time limit, and yields a few times before it sleeps. Either of these may return early.
void sleepWhile(const std::atomic<int32_t>& word, int32_t value);
void sleepWhile(const std::atomic<int32_t>& word, int32_t value, Duration limit);
void wakeSleepers(const std::atomic<int32_t>& word);

}  // namespace weft
