#include "tools/check/sub_group_calls.hpp"

#include <algorithm>
#include <span>

namespace weft::check {

void SubGroupCalls::beginGroup(uint64_t firstItem, uint64_t items) {
  firstItem_ = firstItem;
  waitsAt_.assign(items, kNowhere);
}

SubGroupCalls::Members SubGroupCalls::resume(Actor actor, uint32_t subGroupSize) {
  const uint64_t index = actor.item - firstItem_;
  if (waitsAt_[index] == kNowhere) return {};
  const uint64_t start = index - index % subGroupSize;
  const std::span sites = std::span(waitsAt_).subspan(start, std::min<uint64_t>(subGroupSize, waitsAt_.size() - start));
  const auto stray = std::ranges::find_if(sites, [&](uint32_t site) { return site != actor.site; });
  if (stray != sites.end())
    log_.add({.problem = Problem::MissedInSubGroup,
              .actor = actor,
              .other = Actor{actor.site, firstItem_ + start + (stray - sites.begin())}});
  std::ranges::replace(sites, actor.site, kNowhere);
  return {firstItem_ + start, sites.size()};
}

}  // namespace weft::check
