#include "tools/check/releases.hpp"

#include <algorithm>

namespace weft::check {
namespace {

// The work-items of a larger launch share summaries.
constexpr unsigned kMaxSummaryBits = 22;

void raise(std::atomic<uint64_t>& value, uint64_t least) {
  uint64_t old = value;
  while (old < least && !value.compare_exchange_weak(old, least)) {
  }
}

}  // namespace

void Knowledge::join(const Knowledge& other) {
  channels |= other.channels;
  lastNumber = std::max(lastNumber, other.lastNumber);
}

Releases::Releases(unsigned itemBits, unsigned localBits)
    : localBits_(localBits),
      capacity_(uint64_t{1} << std::min(itemBits, kMaxSummaryBits)),
      summaries_(2 * capacity_ * sizeof(Summary)) {}

std::array<Releases::Summary*, 2> Releases::summariesOf(uint64_t item) const {
  auto* all = summaries_.data<Summary>();
  return {all + item % capacity_, all + capacity_ + (item >> localBits_) % capacity_};
}

Knowledge Releases::add(uint64_t item, unsigned channel, const Times& own, const Times& ofGroup) {
  const Knowledge release{uint64_t{1} << channel, ++count_};
  const auto extend = [&](Summary& summary, const Times& times) {
    summary.channels |= release.channels;
    uint64_t none = 0;
    summary.firstNumber.compare_exchange_strong(none, release.lastNumber);
    for (unsigned memory = 0; memory < kMemories; ++memory) raise(summary.before[memory], times[memory]);
  };
  const auto [itemSummary, groupSummary] = summariesOf(item);
  extend(*itemSummary, own);
  extend(*groupSummary, ofGroup);
  return release;
}

bool Releases::cover(uint64_t item, unsigned memory, uint64_t time, const Knowledge& known) const {
  return std::ranges::any_of(summariesOf(item), [&](const Summary* summary) {
    return (summary->channels & known.channels) != 0 && summary->firstNumber <= known.lastNumber &&
           time < summary->before[memory];
  });
}

// The kernel's own atomic access comes after `send` and before `receive`, and may be relaxed. The two fences make sure
// that a thread which sees that access also sees what was sent ahead of it.
void Releases::send(unsigned channel, const Knowledge& knowledge) {
  channels_[channel].channels |= knowledge.channels;
  raise(channels_[channel].lastNumber, knowledge.lastNumber);
  std::atomic_thread_fence(std::memory_order_release);
}

Knowledge Releases::receive(unsigned channel) const {
  std::atomic_thread_fence(std::memory_order_acquire);
  return {channels_[channel].channels, channels_[channel].lastNumber};
}

}  // namespace weft::check
