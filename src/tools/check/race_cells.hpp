// Remembers who has touched each word during a launch, so that a race is found whichever access runs first.
//
// Two accesses are ordered if one work-item makes both, or if one group does with a barrier between them. A group's
// epoch counts the barriers that have fenced the memory, so the test is a comparison of two records. What else
// orders accesses is known to Orderings, which may then acquit the rivals that are found here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::check {

enum class AccessKind : uint8_t { Read, Write, Atomic, AtomicRead };

constexpr bool isWrite(AccessKind kind) { return kind == AccessKind::Write || kind == AccessKind::Atomic; }
constexpr bool isAtomic(AccessKind kind) { return kind >= AccessKind::Atomic; }

// From its lowest bit, a record has: the bytes of the word that were touched, the AccessKind, kReplaced, kWithinGroup,
// a byte that belongs to the cell, the site, the tick, the epoch and the work-item. The epoch gets the bits that the
// launch leaves over.
class RecordLayout {
 public:
  static constexpr uint64_t kBytesMask = 0xf;
  static constexpr unsigned kKindShift = 4;
  static constexpr uint64_t kReplaced = 0x40;     // a write whose value a later one has changed
  static constexpr uint64_t kWithinGroup = 0x80;  // an atomic whose scope leaves out other groups
  static constexpr unsigned kValueShift = 8;
  static constexpr uint64_t kValueMask = 0xff << kValueShift;
  static constexpr unsigned kSiteShift = 16;
  static constexpr unsigned kMaxIdentityBits = 64 - kSiteShift - 4;

  RecordLayout() = default;
  RecordLayout(unsigned siteBits, unsigned tickBits, unsigned itemBits, unsigned localBits)
      : tickShift_(kSiteShift + siteBits),
        epochShift_(tickShift_ + tickBits),
        itemShift_(64 - itemBits),
        itemMask_(UINT64_MAX << itemShift_),
        groupMask_(itemMask_ << localBits),
        epochMask_(UINT64_MAX << epochShift_ & ~itemMask_) {}

  // Accesses of this epoch are ordered with all others of their group. Later epochs count as this one.
  uint64_t lastEpoch() const { return epochMask_ >> epochShift_; }

  // A time is an epoch and then a tick, which counts a work-item's releases and sub-group barriers within the epoch.
  uint64_t startOf(uint64_t epoch) const { return epoch << (epochShift_ - tickShift_); }

  // The mask of touched bytes is left empty, for recordAccess to fill in.
  uint64_t record(AccessKind kind, uint32_t site, uint64_t time, uint64_t item) const {
    return uint64_t{static_cast<uint8_t>(kind)} << kKindShift | uint64_t{site} << kSiteShift | time << tickShift_ |
           item << itemShift_;
  }

  // Where nothing but barriers orders accesses, the tick counts those, whatever they fence, and wraps round.
  uint64_t timeAt(uint64_t epoch, uint64_t barriers) const { return startOf(epoch) + (barriers & (startOf(1) - 1)); }

  static AccessKind kind(uint64_t record) { return static_cast<AccessKind>(record >> kKindShift & 3); }
  uint32_t site(uint64_t record) const { return (record & ((uint64_t{1} << tickShift_) - 1)) >> kSiteShift; }
  uint64_t time(uint64_t record) const { return (record & ~itemMask_) >> tickShift_; }

  uint64_t item(uint64_t record) const { return record >> itemShift_; }
  bool sameItem(uint64_t a, uint64_t b) const { return ((a ^ b) & itemMask_) == 0; }
  bool sameGroup(uint64_t a, uint64_t b) const { return ((a ^ b) & groupMask_) == 0; }
  bool sameEpoch(uint64_t a, uint64_t b) const { return ((a ^ b) & epochMask_) == 0; }
  bool sameGroupAndEpoch(uint64_t a, uint64_t b) const { return ((a ^ b) & (groupMask_ | epochMask_)) == 0; }
  uint64_t inLastEpoch(uint64_t record) const { return record | epochMask_; }

 private:
  unsigned tickShift_ = kSiteShift;
  unsigned epochShift_ = kSiteShift;
  unsigned itemShift_ = 63;
  uint64_t itemMask_ = 0;
  uint64_t groupMask_ = 0;
  uint64_t epochMask_ = 0;
};

// Four records hold all that matters about whole-word accesses: a write, two reads and an atomic, say. Where narrower
// ones need more, the least useful record goes, which can hide a race but never invents one.
//
// Each slot also holds one byte of what was last stored to the word, which tells equal stores from unequal ones.
struct alignas(16) RaceCell {
  static constexpr size_t kWordBytes = 4;
  static constexpr size_t bytesFor(size_t memoryBytes) {
    return (memoryBytes + kWordBytes - 1) / kWordBytes * sizeof(RaceCell);
  }

  std::array<uint64_t, 4> records;
};

struct RaceAccess {
  uint64_t record;  // from RecordLayout::record
  bool isLocal;     // only this thread uses the cells, and an earlier group's records are void
  bool byGroup;     // an asynchronous copy, which is ordered only with what came before a barrier
};

// The earlier accesses that one races with.
struct Rivals {
  std::array<uint64_t, 4> records;
  unsigned count = 0;
};

// Records an access to `bytes` at `offset` in the memory that `cells` covers. `data` is what a write stores; null is
// zeros.
void recordAccess(const RecordLayout& layout, RaceCell* cells, uint64_t offset, uint64_t bytes, const std::byte* data,
                  const RaceAccess& access, Rivals& rivals);

}  // namespace weft::check
