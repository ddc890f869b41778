// Between two barriers, nearly every word of local memory is used by one work-item, is only read, or gets one value
// from all. These cells hold just that much, at a fraction of the cost of a RaceCell, and hand a word over to one when
// more happens to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "tools/check/race_cells.hpp"

namespace weft::check {

class QuickCells {
  static constexpr uint16_t kRead = 1;
  static constexpr uint16_t kWritten = 2;
  static constexpr uint16_t kShared = 4;
  static constexpr uint16_t kHandedOver = 8;
  static constexpr uint16_t kWrittenAlike = 16;

  struct Cell {
    uint32_t time = 0;
    uint16_t item = 0;
    uint16_t state = 0;
    uint16_t readSite = 0;   // or the second work-item that wrote alike
    uint16_t otherSite = 0;  // of the write, or of the second reader
    uint32_t value = 0;      // that was written, or the second reader
  };

 public:
  static constexpr size_t kMaxSites = UINT16_MAX;

  // For a loop, which can keep this in registers.
  struct View {
    // These return false if the word must be handed over.
    bool read(size_t word, uint16_t item, uint16_t site) const {
      Cell& cell = cells[word];
      if (cell.time != now) {
        cell = {now, item, kRead, site};
      } else if (cell.item == item || cell.state == kShared) {
        if (cell.state == kWritten) cell = {now, item, kRead | kWritten, site, cell.otherSite, cell.value};
        return (cell.state & (kHandedOver | kWrittenAlike)) == 0;
      } else if (cell.state == kRead) {
        cell = {now, cell.item, kShared, cell.readSite, site, item};
      } else {
        return false;
      }
      return true;
    }

    bool write(size_t word, uint16_t item, uint16_t site, uint32_t value) const {
      Cell& cell = cells[word];
      if (cell.time != now)
        cell = {now, item, kWritten, 0, site, value};
      else if (cell.item == item && cell.state == kRead)
        cell = {now, item, kRead | kWritten, cell.readSite, site, value};
      else if (cell.item != item && cell.state == kWritten && cell.value == value && cell.otherSite == site)
        cell = {now, cell.item, kWrittenAlike, item, site, value};
      else
        return cell.value == value &&
               (cell.state == kWrittenAlike || (cell.item == item && (cell.state & kWritten) != 0));
      return true;
    }

    Cell* cells;
    uint32_t now;
  };

  explicit QuickCells(size_t words) : cells_(words) {}

  explicit operator bool() const { return !cells_.empty(); }

  // For a new group, and after a barrier.
  void forget() {
    if (++now_ != 0) return;
    std::ranges::fill(cells_, Cell{});
    now_ = 1;
  }

  View view() { return {cells_.data(), now_}; }

  // Calls `replay(kind, item, site, value)` for each access that it has kept of the word, and keeps no more.
  template <class Replay>
  void handOver(size_t word, Replay replay) {
    const Cell cell = std::exchange(cells_[word], {.time = now_, .state = kHandedOver});
    if (cell.time != now_) return;
    if (cell.state & (kRead | kShared)) replay(AccessKind::Read, cell.item, cell.readSite, 0);
    if (cell.state & kShared) replay(AccessKind::Read, cell.value, cell.otherSite, 0);
    if (cell.state & (kWritten | kWrittenAlike)) replay(AccessKind::Write, cell.item, cell.otherSite, cell.value);
    if (cell.state & kWrittenAlike) replay(AccessKind::Write, cell.readSite, cell.otherSite, cell.value);
  }

 private:
  std::vector<Cell> cells_;
  uint32_t now_ = 1;
};

}  // namespace weft::check
