#include "tools/check/orderings.hpp"

#include <algorithm>
#include <bit>

#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

bool isFenced(uint32_t fences, unsigned memory) { return (fences & 1U << memory) != 0; }

}  // namespace

Orderings::Orderings(const LaunchState& launch, const GroupBarriers& barriers)
    : layout_(launch.records), barriers_(barriers), releases_(*launch.releases), items_(launch.items.largestGroup()) {}

void Orderings::beginGroup(uint64_t firstItem) {
  firstItem_ = firstItem;
  std::ranges::fill(items_, ItemState{});
  fences_ = {};
  arrived_ = known_ = {};
  channels_ = {};
}

uint64_t Orderings::now(uint64_t item, unsigned memory) const {
  return std::max(stateOf(item).clock[memory], epochStart(memory));
}

// A clock stops at its epoch's last tick, and what comes after then counts as having come before.
void Orderings::setClock(uint64_t item, unsigned memory, uint64_t time) {
  stateOf(item).clock[memory] = std::min(time, epochStart(memory) + layout_.startOf(1) - 1);
}

bool Orderings::precedes(uint64_t record, unsigned memory, uint64_t item) const {
  const ItemState& state = stateOf(item);
  const uint64_t other = layout_.item(record);
  uint64_t time = layout_.inLastEpoch(record) == record ? 0 : layout_.time(record);
  if (other - state.subGroupStart < state.subGroupSize && time < state.subGroupMet[memory]) return true;
  // The atomic access that makes a release comes after the fence, and is released too.
  if (isAtomic(RecordLayout::kind(record)) && time != 0) --time;
  Knowledge known = known_;
  known.join(state.known);
  return releases_.cover(other, memory, time, known);
}

void Orderings::completeSubGroupBarrier(uint64_t firstItem, uint64_t count, uint32_t fences) {
  Times met{};
  Knowledge known;
  for (uint64_t item = firstItem; item < firstItem + count; ++item) {
    known.join(stateOf(item).known);
    for (unsigned memory = 0; memory < kMemories; ++memory) met[memory] = std::max(met[memory], now(item, memory) + 1);
  }
  for (uint64_t item = firstItem; item < firstItem + count; ++item) {
    ItemState& state = stateOf(item);
    state.known = known;
    state.subGroupStart = firstItem;
    state.subGroupSize = count;
    for (unsigned memory = 0; memory < kMemories; ++memory)
      if (isFenced(fences, memory)) setClock(item, memory, state.subGroupMet[memory] = met[memory]);
  }
}

void Orderings::fence(uint64_t item, uint32_t fences, MemoryOrder order, MemoryScope scope) {
  if (scope == MemoryScope::WorkItem) return;
  ItemState& state = stateOf(item);
  const size_t reaches = spansGroups(scope) ? 2 : 1;
  for (size_t reach = 0; reach < reaches && acquires(order); ++reach) state.known.join(state.seen[reach]);
  if (!releases(order)) return;
  for (unsigned memory = 0; memory < kMemories; ++memory) {
    if (!isFenced(fences, memory)) continue;
    const uint64_t time = now(item, memory) + 1;
    setClock(item, memory, time);
    for (size_t reach = 0; reach < reaches; ++reach) {
      state.fenced[reach][memory] = time;
      fences_[reach] |= fences;
    }
  }
}

// Each group has other channels for an object, so that a release within one means nothing in the next.
unsigned Orderings::channelOf(uint64_t address, bool beyondGroup) const {
  constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
  const uint64_t salt = beyondGroup ? 0 : (firstItem_ + 1) * kSpread >> 32;
  return (address / sizeof(uint32_t) + salt) * kSpread >> (64 - std::countr_zero(Knowledge::kChannels));
}

void Orderings::beginAtomic(uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope, bool writes) {
  isWithinGroup_ = !spansGroups(scope);
  if (!writes) return;
  if (releases(order)) fence(item, kAllFences, MemoryOrder::Release, scope);
  release(item, address, false);
  if (spansGroups(scope)) release(item, address, true);
}

// A barrier hands on to this work-item what the others have fenced.
void Orderings::release(uint64_t item, uint64_t address, bool beyondGroup) {
  if (fences_[beyondGroup] == 0) return;
  const ItemState& state = stateOf(item);
  Times ofSubGroup{};
  Times ofGroup{};
  for (unsigned memory = 0; memory < kMemories; ++memory) {
    if (!isFenced(fences_[beyondGroup], memory)) continue;
    ofGroup[memory] = epochStart(memory);
    if (state.subGroupMet[memory] > ofGroup[memory]) ofSubGroup[memory] = state.subGroupMet[memory];
  }
  const unsigned channel = channelOf(address, beyondGroup);
  if (ofSubGroup != Times{})
    for (uint64_t index = 0; index < state.subGroupSize; ++index)
      releases_.add(state.subGroupStart + index, channel, ofSubGroup, {});
  Knowledge sent = releases_.add(item, channel, state.fenced[beyondGroup], ofGroup);
  sent.join(state.known);
  sent.join(known_);
  if (beyondGroup)
    releases_.send(channel, sent);
  else
    channels_[channel].join(sent);
}

void Orderings::endAtomic(uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope) {
  ItemState& state = stateOf(item);
  state.seen[0].join(channels_[channelOf(address, false)]);
  if (spansGroups(scope)) state.seen[1].join(releases_.receive(channelOf(address, true)));
  if (acquires(order)) fence(item, 0, MemoryOrder::Acquire, scope);
}

}  // namespace weft::check
