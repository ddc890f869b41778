// async-copy: the copies that a group has started and not yet waited for.
#pragma once

#include <span>
#include <vector>

#include "tools/check/incidents.hpp"

namespace weft::check {

class AsyncCopies {
 public:
  struct Call {
    uint64_t event;
    bool startsCopy;  // it is the first of the group's calls
  };

  AsyncCopies(const LaunchState& launch, IncidentLog& log);

  void beginGroup(uint64_t firstItem, uint64_t items);
  void endGroup();

  // Matches a work-item's call with those of the others. `start` must follow if it starts the copy.
  Call join(Actor actor, const AsyncCopyOperands& operands);
  void start(Actor actor, const AsyncCopyOperands& operands, uint64_t event);
  void await(Actor actor, std::span<const uint64_t> events);
  // Once the whole group has got through a wait.
  void retireAwaited();

  bool areInFlight() const { return !copies_.empty(); }
  // Reports an access that collides with a copy in flight, and returns whether it does.
  bool collides(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, bool writes);

 private:
  struct Copy {
    uint64_t number;
    Actor starter;
    AsyncCopyOperands operands;
    uint64_t event;
    uint64_t calls = 1;
    bool isAwaited = false;
  };

  void requireWholeGroup(const Copy& copy);

  const LaunchState& launch_;
  IncidentLog& log_;
  uint64_t firstItem_ = 0;
  uint64_t started_ = 0;
  std::vector<uint64_t> calls_;  // by each work-item
  std::vector<Copy> copies_;
  // The first work-item at the wait that is under way, and its events.
  std::optional<Actor> firstWaiter_;
  std::vector<uint64_t> awaited_;
};

}  // namespace weft::check
