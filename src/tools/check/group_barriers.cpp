#include "tools/check/group_barriers.hpp"

#include <algorithm>

#include "abi/memory_orders.hpp"
#include "tools/check/launch_state.hpp"

namespace weft::check {

GroupBarriers::GroupBarriers(const LaunchState& launch, IncidentLog& log) : launch_(launch), log_(log) {}

void GroupBarriers::beginGroup(uint64_t firstItem, uint64_t items) {
  firstItem_ = firstItem;
  stops_.resize(items);
  epochs_ = {};
  hasDiverged_ = isScrambled_ = false;
}

void GroupBarriers::completeRound() {
  // After one divergent barrier the later ones go wrong too, so only the first is reported.
  if ((isScrambled_ || arrivals_ != stops_.size()) && !std::exchange(hasDiverged_, true)) reportDivergence();
  const uint64_t lastEpoch = launch_.records.lastEpoch();
  for (uint32_t fences = 1; fences <= kAllFences; ++fences)
    if (fences_ & fences) epochs_[fences] = std::min(epochs_[fences] + 1, lastEpoch);
  ++round_;
  arrivals_ = 0;
}

void GroupBarriers::reportDivergence() {
  const auto stray = std::ranges::find_if(stops_, [&](const Stop& stop) {
    return stop.round != round_ || stop.site != leader_.site || stop.iteration != iteration_;
  });
  const bool hasReturned = stray->round != round_;
  const Problem elsewhere = stray->site == leader_.site ? Problem::OtherIteration : Problem::OtherBarrier;
  log_.add({.problem = hasReturned ? Problem::MissedBarrier : elsewhere,
            .actor = leader_,
            .other = Actor{hasReturned ? leader_.site : stray->site, firstItem_ + (stray - stops_.begin())}});
}

}  // namespace weft::check
