// Accesses to single bytes crowd one another out of a word's RaceCell. So the words that were touched last also have a
// cell for each byte. A whole object's would be too large, and work-items that race are mostly neighbours.
#pragma once

#include "support/sync.hpp"
#include "tools/check/race_cells.hpp"
#include "tools/check/zeroed_memory.hpp"

namespace weft::check {

class NarrowCells {
 public:
  explicit NarrowCells(uint64_t memoryBytes);

  // As recordAccess. Any thread may call it.
  void record(const RecordLayout& layout, uint64_t offset, uint64_t bytes, const std::byte* data,
              const RaceAccess& access, Rivals& rivals) const;

 private:
  struct Word {
    SpinLock lock;
    uint64_t index;
    std::array<RaceCell, RaceCell::kWordBytes> bytes;
  };

  uint64_t count_;
  ZeroedMemory words_;
};

}  // namespace weft::check
