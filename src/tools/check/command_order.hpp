// Finds commands that touch the same memory with nothing to order them, whichever happened to run first.
//
// Commands are dealt into chains, in each of which one follows the other. A clock says how far along each chain is
// known to be complete. A command's clock is made when it ends, from those of all that it had to wait for.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tools/host_call.hpp"

namespace weft::check {

struct Footprint;

using OrderClock = std::vector<uint64_t>;

// What the checker keeps with each queue to order its commands.
class QueueOrder {
 public:
  QueueOrder();

  // After clFinish.
  void noteHostWaited() const;

 private:
  friend class EventOrder;

  uint32_t number_;
  OrderClock ended_;
  OrderClock lastBarrier_;
};

// What the checker keeps with each event to order it among the others.
class EventOrder {
 public:
  // For a user event.
  EventOrder() = default;
  // For a command that is being queued.
  EventOrder(std::shared_ptr<QueueOrder> queue, cl_command_type type, bool followsAllEarlier,
             std::vector<std::shared_ptr<const EventOrder>> waitList, std::shared_ptr<const HostCall> caller);

  // Before anything can see that the event has ended. The footprint may be null.
  void end(const Footprint* footprint) noexcept;
  // The application has learnt that the event has ended, so all that it queues from now on comes after.
  void noteHostWaited() const noexcept;
  // Whether it has learnt that of this command, which had a footprint, or of one that comes after.
  bool isKnownToHost() const;

 private:
  void gatherPredecessors();
  void findRaces(const Footprint& footprint);

  std::shared_ptr<QueueOrder> queue_;
  cl_command_type type_ = CL_COMMAND_USER;
  bool followsAllEarlier_ = false;
  std::vector<std::shared_ptr<const EventOrder>> waitList_;
  std::shared_ptr<const HostCall> caller_;
  OrderClock clock_;
  std::optional<uint32_t> chain_;
};

}  // namespace weft::check
