#include "tools/check/race_cells.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace weft::check {
namespace {

constexpr unsigned kSlots = 4;
// A thread locks a cell by putting this in its first slot. It is no valid record, as it covers no bytes.
constexpr uint64_t kLocked = 1 << RecordLayout::kKindShift;

// How much is lost by overwriting a record, from least to most.
enum Worth : uint8_t { Nothing, Replaced, Ordered, ConcurrentRead, ConcurrentWrite };

uint64_t bytesOf(uint64_t record) { return record & RecordLayout::kBytesMask; }
bool covers(uint64_t record, uint64_t other) { return (bytesOf(other) & ~record) == 0; }

bool isReplaced(uint64_t record) { return (record & RecordLayout::kReplaced) != 0; }

using Slots = std::array<uint64_t, kSlots>;

void put(uint64_t& slot, uint64_t record) { slot = (slot & RecordLayout::kValueMask) | record; }

// Returns the bytes that change. `value` has the stored bytes at their places in the word.
uint64_t storeValue(Slots& slots, uint64_t bytes, uint32_t value) {
  uint64_t changed = 0;
  for (unsigned byte = 0; byte < kSlots; ++byte) {
    const uint64_t given = uint64_t{value >> 8 * byte & 0xff} << RecordLayout::kValueShift;
    const uint64_t difference = bytes >> byte & 1 ? (slots[byte] ^ given) & RecordLayout::kValueMask : 0;
    slots[byte] ^= difference;
    changed |= uint64_t{difference != 0} << byte;
  }
  return changed;
}

// Whether two concurrent accesses race. Stores of the same value do not. The word still holds the old write's value
// unless that write is marked as replaced.
bool conflict(uint64_t record, uint64_t old, uint64_t changed, bool sameGroup) {
  const AccessKind kind = RecordLayout::kind(record);
  const AccessKind oldKind = RecordLayout::kind(old);
  if (!isWrite(kind) && !isWrite(oldKind)) return false;
  if (isAtomic(kind) && isAtomic(oldKind)) return !sameGroup && ((record | old) & RecordLayout::kWithinGroup) != 0;
  if (kind != oldKind) return true;
  return isReplaced(old) ? changed == 0 && covers(record, old) : (changed & old) != 0;
}

// What is left of an old write once `record` has changed some of its bytes.
uint64_t afterChange(uint64_t old, uint64_t record, uint64_t changed) {
  return covers(record, old) ? old | RecordLayout::kReplaced : isReplaced(old) ? old : old & ~changed;
}

[[gnu::always_inline]] inline void update(const RecordLayout& layout, Slots& records, const RaceAccess& access,
                                          uint32_t value, Rivals& rivals) {
  const uint64_t record = access.record;
  const bool isLastEpoch = layout.inLastEpoch(record) == record;
  const AccessKind kind = RecordLayout::kind(record);
  const uint64_t changed = kind == AccessKind::Write ? storeValue(records, bytesOf(record), value) : 0;
  if (((records[0] | records[1] | records[2] | records[3]) & ~RecordLayout::kValueMask) == 0)
    return put(records[0], access.byGroup ? layout.inLastEpoch(record) : record);
  const bool wantsRivals = rivals.count == 0;
  unsigned target = 0;
  Worth least = ConcurrentWrite;
  std::array<unsigned, kSlots> peers;  // concurrent accesses of this kind that cover its bytes
  unsigned peerCount = 0;

  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const uint64_t old = records[slot] & ~RecordLayout::kValueMask;
    if (old == 0 || (access.isLocal && (isLastEpoch || !layout.sameGroupAndEpoch(record, old)))) {
      least = Nothing;
      target = slot;
      continue;
    }
    const bool sameGroup = layout.sameGroup(record, old);
    const bool pastBarrier = sameGroup && (!layout.sameEpoch(record, old) || isLastEpoch);
    const AccessKind oldKind = RecordLayout::kind(old);
    Worth worth = pastBarrier ? Ordered : isWrite(oldKind) ? ConcurrentWrite : ConcurrentRead;
    const bool changesIt = oldKind == AccessKind::Write && (changed & old) != 0;
    if (changesIt) put(records[slot], afterChange(old, record, changed));
    if (isReplaced(records[slot])) worth = Replaced;
    if (bytesOf(old & record) == 0) {
      // This record covers other bytes of the word, so it cannot conflict.
    } else if (pastBarrier || (layout.sameItem(record, old) && !access.byGroup)) {
      // The old access is ordered before this one, which supersedes it if it is of the same kind. Earlier reads and the
      // last write of another value are kept, as another work-item's store of this value would still race with them.
      const bool isKept = oldKind == AccessKind::Write && changesIt != isReplaced(old);
      if (covers(record, old) && !isKept && kind == oldKind) {
        put(records[slot], 0);
        worth = Nothing;
      }
    } else if (conflict(record, old, changed, sameGroup)) {
      if (wantsRivals) rivals.records[rivals.count++] = old;
    } else if (kind == oldKind && covers(old, record) && !isReplaced(old)) {
      peers[peerCount++] = slot;
    }
    if (worth < least) {
      least = worth;
      target = slot;
    }
  }

  // With two peers on record this access need not be kept, as any later one is concurrent with one of them. The
  // exception is two peers of one other group, which a barrier may yet order before that group's later accesses.
  if (peerCount >= 2) {
    if (!layout.sameGroup(records[peers[0]], records[peers[1]]) || layout.sameGroup(records[peers[0]], record)) return;
    target = peers[1];
  } else if (least == ConcurrentWrite) {
    if (!isWrite(kind)) return;
    target = layout.item(record) % kSlots;
  }
  put(records[target], access.byGroup ? layout.inLastEpoch(record) : record);
}

void updateShared(const RecordLayout& layout, RaceCell& cell, const RaceAccess& access, uint32_t value,
                  Rivals& rivals) {
  const std::atomic_ref first(cell.records[0]);
  Slots records;
  while ((records[0] = first.exchange(kLocked, std::memory_order_acquire)) == kLocked) sched_yield();
  std::copy_n(cell.records.begin() + 1, kSlots - 1, records.begin() + 1);
  update(layout, records, access, value, rivals);
  for (unsigned slot = 1; slot < kSlots; ++slot) cell.records[slot] = records[slot];
  first.store(records[0], std::memory_order_release);
}

uint32_t valueOf(const std::byte* data, uint64_t bytes) {
  uint32_t value = 0;
  if (bytes == sizeof value)
    std::memcpy(&value, data, sizeof value);
  else
    for (uint64_t i = 0; i < bytes; ++i) value |= std::to_integer<uint32_t>(data[i]) << 8 * i;
  return value;
}

}  // namespace

void recordAccess(const RecordLayout& layout, RaceCell* cells, uint64_t offset, uint64_t bytes, const std::byte* data,
                  const RaceAccess& whole, Rivals& rivals) {
  RaceAccess access{0, whole.isLocal, whole.byGroup};
  for (uint64_t done = 0, count = 0; done < bytes; done += count) {
    const uint64_t first = (offset + done) % RaceCell::kWordBytes;
    count = std::min(bytes - done, RaceCell::kWordBytes - first);
    access.record = whole.record | ((1U << count) - 1) << first;
    const uint32_t value = data ? valueOf(data + done, count) << 8 * first : 0;
    RaceCell& cell = cells[(offset + done) / RaceCell::kWordBytes];

    if (access.isLocal)
      update(layout, cell.records, access, value, rivals);
    else
      updateShared(layout, cell, access, value, rivals);
  }
}

}  // namespace weft::check
