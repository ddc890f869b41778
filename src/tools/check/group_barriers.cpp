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

void GroupBarriers::pass(uint32_t site, uint32_t fences) {
  const uint64_t lastEpoch = launch_.records.lastEpoch();
  for (uint32_t flags = 1; flags <= kAllFences; ++flags)
    if (fences & flags) epochs_[flags] = std::min(epochs_[flags] + 1, lastEpoch);
  if (launch_.code.tables.sites[site].kind != CheckSite::Barrier) return;
  ++passed_;
  lastSite_ = site;
}

void GroupBarriers::completeRound() {
  // After one divergent barrier the later ones go wrong too, so only the first is reported.
  if ((isScrambled_ || arrivals_ != stops_.size()) && !std::exchange(hasDiverged_, true)) reportDivergence();
  pass(leader_.site, fences_);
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
