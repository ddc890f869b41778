// Faults as a worker records them: a few numbers each. Only the first occurrence is made into a message.
#pragma once

#include <exception>
#include <map>
#include <optional>
#include <tuple>

#include "abi/check_abi.hpp"
#include "tools/check/findings.hpp"

namespace weft::check {

struct LaunchState;

// A work-item, numbered as in WorkItems, at a site.
struct Actor {
  uint32_t site;
  uint64_t item;
};

struct Incident {
  Problem problem;
  Actor actor;
  uint32_t object = 0;
  uint64_t first = 0;
  uint64_t second = 0;
  std::optional<Actor> other;
  const NanOperands* operands = nullptr;
};

// The incidents of one worker in one launch.
class IncidentLog {
 public:
  explicit IncidentLog(const LaunchState& launch) : launch_(launch) {}

  void add(const Incident& incident) noexcept;
  // Nothing can be thrown through a kernel's frames, so `finish` throws the current exception instead.
  void deferFailure() noexcept { failure_ = std::current_exception(); }
  // Adds the repeats to the process's counts.
  void finish();

 private:
  struct Seen {
    Tally* tally;
    uint64_t repeats = 0;
  };

  const LaunchState& launch_;
  std::map<std::tuple<Problem, uint32_t, uint32_t>, Seen> seen_;  // by the problem and both sites
  std::exception_ptr failure_;
};

}  // namespace weft::check
