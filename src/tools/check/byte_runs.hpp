#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/byte_region.hpp"

namespace weft::check {

// Bytes that a launch touched, however they are scattered. Past a limit it keeps only some of them.
class ByteRuns {
 public:
  void add(uint64_t offset, uint64_t bytes) {
    if (!runs_.empty() && offset >= runs_.back().begin && offset <= runs_.back().end)
      runs_.back().end = std::max(runs_.back().end, offset + bytes);
    else
      startRun(offset, bytes);
  }
  // Must come between the last `add` and the functions below.
  void settle();

  bool isEmpty() const { return runs_.empty() && combs_.empty(); }
  bool isOneRun() const { return runs_.size() == 1 && combs_.empty(); }
  // From the first byte to the last.
  ByteRegion hull() const;
  bool overlaps(const ByteRuns& other) const;
  bool overlaps(const ByteRegion& region) const;

 private:
  struct Run {
    uint64_t begin;
    uint64_t end;
  };

  void startRun(uint64_t offset, uint64_t bytes);
  void foldIntoCombs();

  std::vector<Run> runs_;
  std::vector<ByteRegion> combs_;  // runs of one length at even distances, such as a matrix's column
  size_t settledRuns_ = 0;
};

}  // namespace weft::check
