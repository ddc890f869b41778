#include "devices/cpu/exec/shared_work.hpp"

#include <algorithm>
#include <utility>

namespace weft::cpu {
namespace {

// A run is this fraction of what is left in its range: long at first, and single pieces when the end is near.
constexpr size_t kRunsPerRange = 8;
constexpr Duration kCollectSpinTime = std::chrono::microseconds(200);

}  // namespace

void SharedWork::deal(Command& command, size_t begin, size_t end, unsigned shares, bool inOrder) {
  if (inOrder) shares = 1;
  inOrder_ = inOrder;
  if (ranges_.size() < shares) ranges_ = std::vector<Range>(shares);
  command_ = &command;
  shares_ = shares;
  arrivals_.store(0, std::memory_order_relaxed);
  for (unsigned share = 0; share < shares; ++share) {
    ranges_[share].next.store(begin, std::memory_order_relaxed);
    begin += (end - begin) / (shares - share);
    ranges_[share].end = begin;
  }
}

void SharedWork::collect() {
  if (!spinUntil(kCollectSpinTime, [this] { return helpers_.load(std::memory_order_acquire) == 0; })) {
    for (int32_t seen = helpers_ |= kOwnerSleeps; seen != kOwnerSleeps; seen = helpers_) sleepWhile(helpers_, seen);
    helpers_ = 0;
  }
  if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void SharedWork::leave() {
  if (helpers_.fetch_sub(kHelper, std::memory_order_release) == kHelper + kOwnerSleeps) wakeSleepers(helpers_);
}

size_t SharedWork::work(unsigned share, WorkerSlot& slot) noexcept {
  size_t pieces = 0;
  slot.index = share;
  const unsigned first = arrivals_.fetch_add(1, std::memory_order_relaxed);
  try {
    for (unsigned step = 0; step < shares_; ++step) pieces += drain(ranges_[(first + step) % shares_], slot);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
    for (unsigned other = 0; other < shares_; ++other) ranges_[other].next = ranges_[other].end;
  }
  slot.settle();
  return pieces;
}

size_t SharedWork::drain(Range& range, WorkerSlot& slot) {
  size_t pieces = 0;
  for (size_t begin = range.next.load(std::memory_order_relaxed); begin < range.end;) {
    const size_t end = begin + (inOrder_ ? 1 : std::max<size_t>((range.end - begin) / kRunsPerRange, 1));
    if (!range.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
    command_->run(begin, end, slot);
    pieces += end - begin;
    begin = end;
  }
  return pieces;
}

}  // namespace weft::cpu
