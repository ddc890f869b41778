// What a launch touches of one object, for queue-race.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tools/check/storage.hpp"

namespace weft::check {

// Far cheaper to keep than exact runs, which an application with one in-order queue has no use for.
class TouchedBytes {
 public:
  TouchedBytes() = default;

  void add(uint64_t offset, uint64_t bytes) { join({offset, offset + bytes, bytes}); }
  void join(const TouchedBytes& other) {
    begin_ = std::min(begin_, other.begin_);
    end_ = std::max(end_, other.end_);
    count_ += other.count_;
  }

  bool isEmpty() const { return begin_ >= end_; }
  // From the first byte to the last, for an object that starts at `base` in its storage.
  ByteRegion hull(uint64_t base) const { return ByteRegion::linear(base + begin_, end_ - begin_); }

  // Null if the accesses add up to the whole hull. Otherwise only its first and last bytes are known to be touched.
  std::shared_ptr<const ByteRuns> knownRuns(uint64_t base) const {
    if (count_ >= end_ - begin_) return nullptr;
    auto ends = std::make_shared<ByteRuns>();
    ends->add(base + begin_, 1);
    ends->add(base + end_ - 1, 1);
    ends->settle();
    return ends;
  }

 private:
  TouchedBytes(uint64_t begin, uint64_t end, uint64_t count) : begin_(begin), end_(end), count_(count) {}

  uint64_t begin_ = UINT64_MAX;
  uint64_t end_ = 0;
  uint64_t count_ = 0;
};

}  // namespace weft::check
