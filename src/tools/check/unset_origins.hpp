// uninitialized: where the unset bits in private and local memory came from, and which stores of them are findings.
#pragma once

#include <span>

#include "tools/check/carried_marks.hpp"
#include "tools/check/incidents.hpp"

namespace weft::check {

class UnsetOrigins {
 public:
  UnsetOrigins(const LaunchState& launch, IncidentLog& log) : launch_(launch), log_(log) {}

  // Once the work-items that have run so far are done.
  void forget() { marks_.clear(); }

  // A value with unset bits is stored to private or local memory, or a block with some is copied there.
  void keep(Actor actor, uint32_t object, uint64_t offset, UnsetOrigin origin);
  void move(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, UnsetOrigin source);

  // Adds where the value began, if that was before its origin.
  void report(Problem problem, Actor actor, uint32_t object, UnsetOrigin origin);
  // For a value that is stored to a buffer. Returns true, and reports nothing, if it may be a struct's padding.
  bool excusesStore(Actor actor, uint32_t object, UnsetOrigin origin);
  // For a struct or an element that is copied to a buffer. Its padding and its unset members are no finding, unless it
  // has nothing else, or one was computed.
  void judgeBlock(Actor actor, uint32_t object, std::span<std::byte> shadow, UnsetOrigin source);

 private:
  std::optional<CarriedMarks::Spot> spotOf(Actor actor, UnsetOrigin read) const;
  UnsetOrigin beginningOf(Actor actor, UnsetOrigin origin) const;

  const LaunchState& launch_;
  IncidentLog& log_;
  CarriedMarks marks_;
};

}  // namespace weft::check
