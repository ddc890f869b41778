// barrier-divergence for the functions that a whole sub-group must call together.
#pragma once

#include <vector>

#include "tools/check/incidents.hpp"

namespace weft::check {

// Follows one group at a time. Those that make a call together all arrive before any of them resumes.
class SubGroupCalls {
 public:
  struct Members {
    uint64_t first = 0;
    uint64_t count = 0;
  };

  explicit SubGroupCalls(IncidentLog& log) : log_(log) {}

  void beginGroup(uint64_t firstItem, uint64_t items);
  void arrive(Actor actor) { waitsAt_[actor.item - firstItem_] = actor.site; }
  // The first to resume completes the call, and gets the sub-group. The others get no members.
  Members resume(Actor actor, uint32_t subGroupSize);

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  IncidentLog& log_;
  uint64_t firstItem_ = 0;
  std::vector<uint32_t> waitsAt_;
};

}  // namespace weft::check
