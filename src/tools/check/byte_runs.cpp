#include "tools/check/byte_runs.hpp"

#include <algorithm>

namespace weft::check {
namespace {

constexpr size_t kMaxRuns = 4096;

}  // namespace

void ByteRuns::add(uint64_t offset, uint64_t bytes) {
  if (!runs_.empty() && offset >= runs_.back().begin && offset <= runs_.back().end) {
    runs_.back().end = std::max(runs_.back().end, offset + bytes);
    return;
  }
  if (isFull_) return;
  runs_.push_back({offset, offset + bytes});
  if (runs_.size() < kMaxRuns) return;
  settle();
  isFull_ = runs_.size() > kMaxRuns / 2;
}

void ByteRuns::settle() {
  std::ranges::sort(runs_, {}, &Run::begin);
  size_t kept = 0;
  for (const Run run : runs_) {
    if (kept != 0 && run.begin <= runs_[kept - 1].end)
      runs_[kept - 1].end = std::max(runs_[kept - 1].end, run.end);
    else
      runs_[kept++] = run;
  }
  runs_.resize(kept);
}

bool ByteRuns::overlaps(const ByteRuns& other) const {
  return std::ranges::any_of(runs_, [&](const Run& run) {
    const auto next = std::ranges::upper_bound(other.runs_, run.begin, {}, &Run::end);
    return next != other.runs_.end() && next->begin < run.end;
  });
}

bool ByteRuns::overlaps(const ByteRegion& region) const {
  return std::ranges::any_of(
      runs_, [&](const Run& run) { return region.overlaps(ByteRegion::linear(run.begin, run.end - run.begin)); });
}

}  // namespace weft::check
