// How the command graph hands work to a device.
#pragma once

#include "core/event.hpp"

namespace weft {

class Executor {
 public:
  virtual ~Executor() = default;

  // Called before a command is queued. Fails if the device could never run it.
  virtual void open() = 0;
  // Takes the events, whose commands wait for nothing, and runs them soon: between Event::begin and Event::end.
  virtual void submit(EventList& ready) noexcept = 0;
  // Starts what was submitted now, without giving a host thread the chance to come and run it.
  virtual void flush() noexcept = 0;
  // Lets the calling thread work towards the event. Returns when that is done, or when it is better to sleep.
  virtual void assist(const Event& awaited) noexcept = 0;
};

}  // namespace weft
