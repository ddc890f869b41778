#pragma once

#include <cstdint>
#include <vector>

#include "core/byte_region.hpp"

namespace weft::check {

// Bytes that a launch touched, however they are scattered. Past a limit it keeps only some of them.
class ByteRuns {
 public:
  void add(uint64_t offset, uint64_t bytes);
  // Must come between the last `add` and the functions below.
  void settle();

  bool overlaps(const ByteRuns& other) const;
  bool overlaps(const ByteRegion& region) const;

 private:
  struct Run {
    uint64_t begin;
    uint64_t end;
  };

  std::vector<Run> runs_;
  bool isFull_ = false;
};

}  // namespace weft::check
