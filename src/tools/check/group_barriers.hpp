// barrier-divergence, and the epochs that barriers start.
#pragma once

#include <vector>

#include "tools/check/incidents.hpp"

namespace weft::check {

// Follows one group at a time. Its work-items all stop, at a barrier or for good, before any of them resumes.
class GroupBarriers {
 public:
  GroupBarriers(const LaunchState& launch, IncidentLog& log);

  void beginGroup(uint64_t firstItem, uint64_t items);

  // `iteration` is a hash of the iteration counts of all the loops around the barrier.
  void arrive(Actor actor, uint32_t fences, uint64_t iteration) {
    if (arrivals_++ == 0) {
      leader_ = actor;
      iteration_ = iteration;
      fences_ = fences;
    }
    fences_ &= fences;
    isScrambled_ |= actor.site != leader_.site || iteration != iteration_;
    stops_[actor.item - firstItem_] = {round_, iteration, actor.site};
  }

  // True for the first work-item to resume, which completes the barrier.
  bool resume(uint64_t item) {
    if (stops_[item - firstItem_].round != round_) return false;
    completeRound();
    return true;
  }

  // In place of the two above, where all of the group surely reach the barrier together.
  void pass(uint32_t site, uint32_t fences);

  // Of the group's barriers so far, whatever their flags: how many, and the last one's site.
  uint64_t passed() const { return passed_; }
  uint32_t lastSite() const { return lastSite_; }
  // How many barriers have had any of these flags.
  uint64_t epoch(uint32_t fences) const { return epochs_[fences]; }
  // The work-items have waited at different barriers, so epochs no longer say what is ordered.
  bool isScrambled() const { return isScrambled_; }

 private:
  struct Stop {
    uint64_t round = 0;
    uint64_t iteration = 0;
    uint32_t site = 0;
  };

  void completeRound();
  void reportDivergence();

  const LaunchState& launch_;
  IncidentLog& log_;
  std::vector<Stop> stops_;  // each work-item's last
  uint64_t firstItem_ = 0;
  uint64_t round_ = 1;
  uint64_t passed_ = 0;
  uint32_t lastSite_ = 0;
  std::array<uint64_t, kAllFences + 1> epochs_{};
  bool hasDiverged_ = false;
  bool isScrambled_ = false;
  // The first work-item to arrive in this round, with which the others are compared.
  Actor leader_{};
  uint64_t iteration_ = 0;
  uint64_t arrivals_ = 0;
  uint32_t fences_ = 0;
};

}  // namespace weft::check
