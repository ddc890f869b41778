// A child that is forked while another thread initialises a function's static variable would wait for that thread for
// ever. These definitions are hidden, so they replace the C++ runtime's for this library and no others.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace {

// The C++ ABI fixes the size and the first byte.
struct Guard {
  std::atomic<uint8_t> isDone;
  std::atomic<pid_t> initialisingProcess;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI fixes the names.
extern "C" int __cxa_guard_acquire(Guard* guard) noexcept {
  const pid_t own = getpid();
  while (guard->initialisingProcess.exchange(own) == own) {
    if (guard->isDone) return 0;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return !guard->isDone;
}

extern "C" void __cxa_guard_release(Guard* guard) noexcept { guard->isDone = 1; }

extern "C" void __cxa_guard_abort(Guard* guard) noexcept { guard->initialisingProcess = 0; }
// NOLINTEND(bugprone-reserved-identifier)
