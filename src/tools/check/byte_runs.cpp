#include "tools/check/byte_runs.hpp"

#include <algorithm>

namespace weft::check {
namespace {

constexpr size_t kBatch = 4096;
constexpr size_t kMaxRuns = 1 << 15;
constexpr size_t kMaxCombs = 1 << 10;
constexpr size_t kLeastTeeth = 16;
constexpr size_t kMaxInterleaved = 8;

}  // namespace

void ByteRuns::startRun(uint64_t offset, uint64_t bytes) {
  if (settledRuns_ >= kMaxRuns) return;
  runs_.push_back({offset, offset + bytes});
  if (runs_.size() < 2 * settledRuns_ + kBatch) return;
  settle();
  foldIntoCombs();
  settledRuns_ = runs_.size();
}

// A run that joins a comb is left empty, so that indices stay valid, and is erased at the end.
void ByteRuns::foldIntoCombs() {
  for (size_t first = 0; first < runs_.size() && combs_.size() < kMaxCombs; ++first)
    for (size_t step = 1; step <= kMaxInterleaved && first + step < runs_.size(); ++step) {
      const uint64_t start = runs_[first].begin;
      const uint64_t bytes = runs_[first].end - start;
      const uint64_t pitch = runs_[first + step].begin - start;
      size_t teeth = 0;
      for (size_t at = first; bytes != 0 && at < runs_.size(); at += step, ++teeth)
        if (runs_[at].begin != start + teeth * pitch || runs_[at].end - runs_[at].begin != bytes) break;
      if (teeth < kLeastTeeth) continue;
      for (size_t tooth = 0; tooth < teeth; ++tooth) runs_[first + tooth * step].end -= bytes;
      const auto earlier = std::ranges::find_if(combs_, [&](const ByteRegion& comb) {
        return comb.rowPitch == pitch && comb.extent[0] == bytes && comb.offset + comb.slicePitch == start;
      });
      ByteRegion& comb =
          earlier != combs_.end() ? *earlier : combs_.emplace_back(ByteRegion{start, pitch, 0, {bytes, 0, 1}});
      comb.extent[1] += teeth;
      comb.slicePitch = comb.extent[1] * pitch;
    }
  std::erase_if(runs_, [](const Run& run) { return run.begin == run.end; });
}

ByteRegion ByteRuns::hull() const {
  Run all = runs_.empty() ? Run{UINT64_MAX, 0} : Run{runs_.front().begin, runs_.back().end};
  for (const ByteRegion& comb : combs_)
    all = {std::min(all.begin, comb.offset), std::max(all.end, comb.offset + comb.span())};
  return ByteRegion::linear(all.begin, all.end - all.begin);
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
  const auto meets = [](const ByteRuns& runs) {
    return [&runs](const ByteRegion& comb) { return runs.overlaps(comb); };
  };
  if (std::ranges::any_of(combs_, meets(other)) || std::ranges::any_of(other.combs_, meets(*this))) return true;
  return std::ranges::any_of(runs_, [&](const Run& run) {
    const auto next = std::ranges::upper_bound(other.runs_, run.begin, {}, &Run::end);
    return next != other.runs_.end() && next->begin < run.end;
  });
}

bool ByteRuns::overlaps(const ByteRegion& region) const {
  for (auto run = std::ranges::upper_bound(runs_, region.offset, {}, &Run::end);
       run != runs_.end() && run->begin < region.offset + region.span(); ++run)
    if (region.overlaps(ByteRegion::linear(run->begin, run->end - run->begin))) return true;
  return std::ranges::any_of(combs_, [&](const ByteRegion& comb) { return comb.overlaps(region); });
}

}  // namespace weft::check
