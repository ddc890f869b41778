#include "tools/check/carried_marks.hpp"

namespace weft::check {
namespace {

// Past these, a finding may lack the note on where its value began.
constexpr size_t kMaxMarks = 1 << 18;
constexpr unsigned kMaxLookedAt = 64;

CarriedMarks::Spot after(CarriedMarks::Spot spot, uint64_t bytes) {
  return {spot.object, spot.item, spot.offset + bytes};
}

}  // namespace

void CarriedMarks::erase(Spot start, uint64_t bytes) {
  marks_.erase(marks_.lower_bound(start), marks_.lower_bound(after(start, bytes)));
}

std::vector<CarriedMarks::Mark> CarriedMarks::within(Spot start, uint64_t bytes) const {
  std::vector<Mark> found;
  for (auto mark = marks_.lower_bound(start); mark != marks_.end() && mark->first < after(start, bytes); ++mark)
    found.push_back({mark->first.offset - start.offset, mark->second.bytes, mark->second.value});
  return found;
}

void CarriedMarks::add(Spot start, uint64_t bytes, uint64_t value) {
  if (marks_.size() == kMaxMarks) marks_.clear();
  auto [same, end] = marks_.equal_range(start);
  while (same != end) same = same->second.bytes <= bytes ? marks_.erase(same) : std::next(same);
  marks_.emplace_hint(end, start, Entry{bytes, value});
}

std::optional<CarriedMarks::Mark> CarriedMarks::at(Spot spot) const {
  auto mark = marks_.upper_bound(spot);
  for (unsigned step = 0; step < kMaxLookedAt && mark != marks_.begin(); ++step) {
    const auto& [start, entry] = *--mark;
    if (start.object != spot.object || start.item != spot.item) break;
    if (spot.offset - start.offset < entry.bytes) return Mark{spot.offset - start.offset, entry.bytes, entry.value};
  }
  return std::nullopt;
}

}  // namespace weft::check
