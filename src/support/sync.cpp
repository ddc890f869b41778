#include "support/sync.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <thread>

namespace weft {

using namespace std::chrono_literals;

// A holder that takes this long has lost its CPU. Sleeping lets it back on, whatever the two threads' priorities.
void SpinLock::lockContended() {
  const auto acquire = [this] { return holder_.load(std::memory_order_relaxed) != forkGeneration() && tryLock(); };
  while (!spinUntil(10us, acquire)) std::this_thread::sleep_for(10us);
}

void sleepWhile(const std::atomic<int32_t>& word, int32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void sleepWhile(const std::atomic<int32_t>& word, int32_t value, Duration limit) {
  const timespec timeout{limit / 1s, (limit % 1s).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout);
}

void wakeSleepers(const std::atomic<int32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

}  // namespace weft
