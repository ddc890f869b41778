#pragma once

#include <atomic>
#include <exception>
#include <vector>

#include "core/command.hpp"
#include "support/sync.hpp"

namespace weft::cpu {

// One command's pieces, divided into a range for each thread. A thread takes ever smaller runs from its own range, and
// then goes on to the others. So a range that no thread takes costs only time.
//
// The ranges go to the threads in the order of their arrival, so the first piece starts first even if waking a helper
// has cost the owner its CPU. GPUs start group 0 first, and there are kernels that zero a sum in it.
class SharedWork {
 public:
  // For the thread that owns the command, which has share 0. With `inOrder`, all take single pieces from one range.
  void deal(Command& command, size_t begin, size_t end, unsigned shares, bool inOrder);
  // Waits for the helpers that entered, and throws what any piece threw.
  void collect();

  // A helper thread must enter before the owner can start to collect, and must touch nothing after it leaves.
  void enter() { helpers_.fetch_add(kHelper, std::memory_order_relaxed); }
  void leave();

  // Runs pieces until none is left to start, and returns how many.
  size_t work(unsigned share, WorkerSlot& slot) noexcept;

 private:
  struct alignas(2 * kCacheLineBytes) Range {  // CPUs fetch lines in pairs
    std::atomic<size_t> next{0};
    size_t end = 0;
  };

  static constexpr int32_t kOwnerSleeps = 1;
  static constexpr int32_t kHelper = 2;

  size_t drain(Range& range, WorkerSlot& slot);

  Command* command_ = nullptr;
  unsigned shares_ = 0;
  bool inOrder_ = false;
  std::vector<Range> ranges_;
  std::atomic<unsigned> arrivals_{0};
  std::atomic<int32_t> helpers_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

}  // namespace weft::cpu
