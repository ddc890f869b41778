#include "tools/check/narrow_cells.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace weft::check {
namespace {

// A prime, so that the rows of an image do not take one another's places.
constexpr uint64_t kMaxWords = 16381;

}  // namespace

NarrowCells::NarrowCells(uint64_t memoryBytes)
    : count_(std::min(memoryBytes / RaceCell::kWordBytes + 1, kMaxWords)), words_(count_ * sizeof(Word)) {}

void NarrowCells::record(const RecordLayout& layout, uint64_t offset, uint64_t bytes, const std::byte* data,
                         const RaceAccess& access, Rivals& rivals) const {
  for (uint64_t done = 0; done < bytes; ++done) {
    const uint64_t index = (offset + done) / RaceCell::kWordBytes;
    Word& word = words_.data<Word>()[index % count_];
    const std::lock_guard lock(word.lock);
    if (std::exchange(word.index, index) != index) word.bytes = {};
    recordAccess(layout, &word.bytes[(offset + done) % RaceCell::kWordBytes], 0, 1, data ? data + done : nullptr,
                 access, rivals);
  }
}

}  // namespace weft::check
