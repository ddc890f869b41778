// Clocks, locks and sleeping, for paths where a system call would cost more than the work.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weft {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

inline constexpr size_t kCacheLineBytes = 64;

inline void prefetchForWriting(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes)
    asm("prefetchw %0" : : "m"(static_cast<const char*>(start)[offset]));
}

// For sections of a few instructions.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(true, std::memory_order_acquire)) lockContended();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  void lockContended();

  std::atomic<bool> held_{false};
};

// Returns whether the condition came true within the time.
template <class Condition>
bool spinUntil(Duration limit, Condition condition) {
  if (condition()) return true;
  for (const Clock::time_point end = Clock::now() + limit; Clock::now() < end;) {
    __builtin_ia32_pause();
    if (condition()) return true;
  }
  return false;
}

// std::atomic::wait has no time limit, and yields a few times before it sleeps. Either of these may return early.
void sleepWhile(const std::atomic<int32_t>& word, int32_t value);
void sleepWhile(const std::atomic<int32_t>& word, int32_t value, Duration limit);
void wakeSleepers(const std::atomic<int32_t>& word);

}  // namespace weft
