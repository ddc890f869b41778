#include "tools/check/async_copies.hpp"

#include <algorithm>

#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

bool overlaps(const AsyncCopyOperands::Side& side, uint64_t count, uint64_t elementBytes, uint64_t offset,
              uint64_t bytes) {
  if (count == 0 || offset + bytes <= side.offset) return false;
  // The last element that starts before the access ends is the only one that need be tried.
  const uint64_t step = side.stride * elementBytes;
  const uint64_t last = step == 0 ? 0 : std::min((offset + bytes - 1 - side.offset) / step, count - 1);
  return side.offset + last * step + elementBytes > offset;
}

}  // namespace

AsyncCopies::AsyncCopies(const LaunchState& launch, IncidentLog& log) : launch_(launch), log_(log) {}

void AsyncCopies::beginGroup(uint64_t firstItem, uint64_t items) {
  firstItem_ = firstItem;
  firstWaiter_.reset();
  calls_.resize(items);
  if (std::exchange(started_, 0) != 0) std::ranges::fill(calls_, 0);
}

void AsyncCopies::endGroup() {
  for (const Copy& copy : copies_) {
    requireWholeGroup(copy);
    log_.add({Problem::UnawaitedCopy, copy.starter});
  }
  copies_.clear();
}

AsyncCopies::Call AsyncCopies::join(Actor actor, const AsyncCopyOperands& operands) {
  const uint64_t number = ++calls_[actor.item - firstItem_];
  const uint64_t event = operands.event != 0 ? operands.event : number;
  if (number > started_) return {event, true};
  const auto copy = std::ranges::lower_bound(copies_, number, {}, &Copy::number);
  if (copy == copies_.end() || copy->number != number) return {event, false};
  ++copy->calls;
  if (copy->operands != operands || copy->starter.site != actor.site)
    log_.add({.problem = Problem::CopyArguments, .actor = actor, .other = copy->starter});
  return {copy->event, false};
}

void AsyncCopies::start(Actor actor, const AsyncCopyOperands& operands, uint64_t event) {
  copies_.push_back({++started_, actor, operands, event});
}

void AsyncCopies::await(Actor actor, std::span<const uint64_t> events) {
  if (!firstWaiter_) {
    awaited_.assign(events.begin(), events.end());
    firstWaiter_ = actor;
  } else if (firstWaiter_->site == actor.site && !std::ranges::equal(awaited_, events)) {
    log_.add({.problem = Problem::WaitArguments, .actor = actor, .other = firstWaiter_});
  }
  for (Copy& copy : copies_) copy.isAwaited |= std::ranges::count(events, copy.event) != 0;
}

void AsyncCopies::retireAwaited() {
  firstWaiter_.reset();
  for (const Copy& copy : copies_)
    if (copy.isAwaited) requireWholeGroup(copy);
  std::erase_if(copies_, [](const Copy& copy) { return copy.isAwaited; });
}

void AsyncCopies::requireWholeGroup(const Copy& copy) {
  if (copy.calls == calls_.size()) return;
  log_.add({.problem = Problem::MissedCopy, .actor = copy.starter, .first = copy.calls});
  std::ranges::fill(calls_, started_);  // so that the next copy is matched afresh
}

bool AsyncCopies::collides(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, bool writes) {
  for (const Copy& copy : copies_) {
    const uint64_t elementBytes = launch_.code.tables.sites[copy.starter.site].bytes;
    const auto hits = [&](const AsyncCopyOperands::Side& side) {
      return side.object == object && overlaps(side, copy.operands.count, elementBytes, offset, bytes);
    };
    const bool hitsTarget = hits(copy.operands.to);
    if (!hitsTarget && !(writes && hits(copy.operands.from))) continue;
    // If the work-item has not reached the copy yet, what the program lacks is a barrier, not a wait_group_events.
    const bool hasJoined = calls_[actor.item - firstItem_] >= copy.number;
    log_.add({hasJoined ? Problem::CopyInFlight : Problem::Race, actor, object, offset, writes,
              Actor{copy.starter.site + !hitsTarget, copy.starter.item}});
    return true;
  }
  return false;
}

}  // namespace weft::check
