// The threads that are inside a kernel, for the signals that concern them: faults, and the watchdog's looks.
#pragma once

#include <csignal>

#include "core/command.hpp"
#include "support/sync.hpp"

namespace weft::supervise {

// Both are called in a signal handler, on the thread that runs the launch.
class Supervised {
 public:
  virtual void crashed(const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction) = 0;
  // Returns whether to leave the kernel there and then.
  virtual bool lookedAt(const WorkerSlot& slot, uintptr_t instruction) = 0;

 protected:
  ~Supervised() = default;
};

// Runs pieces of `command`. From `firstLook` on, the watchdog looks at the thread about a thousand times a second.
// The first call installs the handlers; a signal that is not a kernel's goes to the handler from before.
void runSupervised(Supervised& launch, Command& command, size_t begin, size_t end, WorkerSlot& slot,
                   Clock::time_point firstLook);

}  // namespace weft::supervise
