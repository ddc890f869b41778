// How the command graph hands work to a device.
#pragma once

#include "core/event.hpp"

namespace weft {

// The event that a host thread wants to see ended.
struct Goal {
  const Event& event;
  bool briefCommandsOnly = false;  // the thread is not waiting, and must not be held up
};

class Executor {
 public:
  virtual ~Executor() = default;

  // Called before a command is queued. Fails if the device could never run it.
  virtual void open() = 0;
  // Takes the events, whose commands wait for nothing, and runs them soon: between Event::begin and Event::end.
  virtual void submit(EventList& ready) noexcept = 0;
  // Starts what was submitted now, without giving a host thread the chance to come and run it.
  virtual void flush() noexcept = 0;
  // Lets the calling thread work towards a goal. Returns when that is reached, or when it is better to sleep.
  virtual void assist(const Goal& goal) noexcept = 0;
};

}  // namespace weft
