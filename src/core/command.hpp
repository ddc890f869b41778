// The work behind one event.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/recycled.hpp"

namespace weft {

struct WorkContext;

// How fast some kind of work (one kernel variant, say) went before. Only the device reads and writes it.
struct Pace {
  std::atomic<float> nanosecondsPerUnit{-1};  // negative until measured
};

struct Workload {
  // Pieces 0 to pieces - 1 may run in any order and at once. Finer costs nothing: `run` gets long ranges of them.
  size_t pieces = 0;
  // With a pace, work that is expected to be brief stays on one thread and wakes no other.
  Pace* pace = nullptr;
  uint64_t units = 0;  // in the whole command: work-items, say
  // A piece may wait for another. They then start in order, and as many run at once as the device has compute units.
  bool piecesWait = false;

  // Negative if there is no telling.
  float expectedNanoseconds() const {
    return pace ? pace->nanosecondsPerUnit.load(std::memory_order_relaxed) * units : -1;
  }
};

// One of the settings().threads places in which work runs. One thread holds it at a time.
struct WorkerSlot {
  struct State {
    virtual ~State() = default;
    virtual void settle() noexcept {}
  };

  // What kernels keep from one launch to the next, such as arenas. Every caller names the same T.
  template <class T>
  T& state() {
    if (!kept) kept = std::make_unique<T>();
    return static_cast<T&>(*kept);
  }

  // Writes out what the pieces have held back. A thread calls it after the last piece that it runs of a command.
  void settle() const noexcept {
    if (kept) kept->settle();
  }

  unsigned index = 0;  // below the number of compute units, and unique among the threads that share the command
  std::unique_ptr<State> kept;
  // While a kernel's code runs: what it was called with.
  const std::byte* arguments = nullptr;
  const WorkContext* context = nullptr;
};

// Each step runs on a worker or on a waiting host thread, in the default floating-point mode, with at least 256 KiB of
// stack. A step may throw, which fails the event with the Error's code and reason and skips the steps after it.
// A command holds a Ref to whatever it uses, and is destroyed before its event completes.
class Command : public Recycled {
 public:
  virtual ~Command() = default;

  // What `prepare` will return, if that is known beforehand.
  virtual Workload forecast() const { return {}; }
  // Whether it is expected to cost less than handing it to another thread.
  bool isBrief() const {
    constexpr float kHandOverNanoseconds = 1500;
    const float expected = forecast().expectedNanoseconds();
    return expected >= 0 && expected < kHandOverNanoseconds;
  }

  // On one thread, once all that the command waits for is complete. It may take long, and may compile.
  // At most `workers` threads will share the pieces.
  virtual Workload prepare(unsigned workers) = 0;
  // Runs pieces begin to end - 1.
  virtual void run(size_t /*begin*/, size_t /*end*/, WorkerSlot& /*slot*/) {}
  // On one thread, after the last piece.
  virtual void finish() {}

  std::vector<std::shared_ptr<const void>> uses;  // see PendingUses
};

// A command that is one call on one thread.
template <class Task>
std::unique_ptr<Command> makeHostTask(Task task) {
  struct HostTask final : Command {
    explicit HostTask(Task&& task) : task(std::move(task)) {}
    Workload prepare(unsigned /*workers*/) override {
      task();
      return {};
    }
    Task task;
  };
  return std::make_unique<HostTask>(std::move(task));
}

}  // namespace weft
