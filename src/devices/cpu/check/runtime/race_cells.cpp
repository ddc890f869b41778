#include "devices/cpu/check/runtime/race_cells.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace weft::cpu {
namespace {

constexpr unsigned kSlots = 4;
// In a cell's first slot while a thread works on the cell. No record has a kind without bytes.
constexpr uint64_t kLocked = 1 << RecordLayout::kKindShift;

// How little is lost by overwriting a record.
enum Worth : uint8_t { Nothing, Ordered, ConcurrentRead, ConcurrentWrite };

uint64_t bytesOf(uint64_t record) { return record & RecordLayout::kBytesMask; }
bool covers(uint64_t record, uint64_t other) { return (bytesOf(other) & ~record) == 0; }

// Work-items may store one value to one place.
bool conflict(uint64_t record, uint64_t old) {
  const AccessKind kind = RecordLayout::kind(record);
  return kind != RecordLayout::kind(old) ||
         (kind == AccessKind::Write && ((record ^ old) & RecordLayout::kBytesKindAndHash) != 0);
}

[[gnu::always_inline]] inline void update(const RecordLayout& layout, std::array<uint64_t, kSlots>& records,
                                          const RaceAccess& access, Rivals& rivals) {
  const uint64_t record = access.record;
  const bool isLastEpoch = layout.inLastEpoch(record) == record;
  const AccessKind kind = RecordLayout::kind(record);
  const bool wantsRivals = rivals.count == 0;
  unsigned target = 0;
  Worth least = ConcurrentWrite;
  std::array<unsigned, kSlots> peers;  // concurrent accesses that stand for this one, as far as they go
  unsigned peerCount = 0;

  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const uint64_t old = records[slot];
    if (old == 0 || (access.isLocal && (isLastEpoch || !layout.sameGroupAndEpoch(record, old)))) {
      least = Nothing;
      target = slot;
      continue;
    }
    const bool sameGroup = layout.sameGroup(record, old);
    const bool pastBarrier = sameGroup && (!layout.sameEpoch(record, old) || isLastEpoch);
    const AccessKind oldKind = RecordLayout::kind(old);
    Worth worth = pastBarrier ? Ordered : oldKind == AccessKind::Read ? ConcurrentRead : ConcurrentWrite;
    if (bytesOf(old & record) == 0) {
      // Its bytes are others.
    } else if (pastBarrier || (layout.sameItem(record, old) && !access.byGroup)) {
      // A write keeps its own read beside it: storing one value is harmless only while nobody reads.
      if (covers(record, old) && (kind == oldKind || (kind == AccessKind::Write && pastBarrier))) {
        records[slot] = 0;
        worth = Nothing;
      }
    } else if (conflict(record, old)) {
      if (wantsRivals) rivals.records[rivals.count++] = old;
    } else if (covers(old, record)) {
      peers[peerCount++] = slot;
    }
    if (worth < least) {
      least = worth;
      target = slot;
    }
  }

  // Any later access is concurrent with one of two peers, unless both are of a group that may yet pass a barrier.
  if (peerCount >= 2) {
    if (!layout.sameGroup(records[peers[0]], records[peers[1]]) || layout.sameGroup(records[peers[0]], record)) return;
    target = peers[1];
  } else if (least == ConcurrentWrite) {
    target = layout.item(record) % kSlots;
  }
  records[target] = access.byGroup ? layout.inLastEpoch(record) : record;
}

void updateShared(const RecordLayout& layout, RaceCell& cell, const RaceAccess& access, Rivals& rivals) {
  const std::atomic_ref first(cell.records[0]);
  std::array<uint64_t, kSlots> records;
  while ((records[0] = first.exchange(kLocked, std::memory_order_acquire)) == kLocked) sched_yield();
  std::copy_n(cell.records.begin() + 1, kSlots - 1, records.begin() + 1);
  update(layout, records, access, rivals);
  for (unsigned slot = 1; slot < kSlots; ++slot) cell.records[slot] = records[slot];
  first.store(records[0], std::memory_order_release);
}

uint64_t hashOf(const std::byte* data, uint64_t bytes) {
  uint32_t value = 0;
  if (bytes == sizeof value)
    std::memcpy(&value, data, sizeof value);
  else
    for (uint64_t i = 0; i < bytes; ++i) value = value << 8 | static_cast<uint8_t>(data[i]);
  return value % RecordLayout::kHashModulus;
}

}  // namespace

void recordAccess(const RecordLayout& layout, RaceCell* cells, uint64_t offset, uint64_t bytes, const std::byte* data,
                  const RaceAccess& whole, Rivals& rivals) {
  RaceAccess access{0, whole.isLocal, whole.byGroup};
  for (uint64_t done = 0, count = 0; done < bytes; done += count) {
    const uint64_t first = (offset + done) % RaceCell::kWordBytes;
    count = std::min(bytes - done, RaceCell::kWordBytes - first);
    access.record = whole.record | ((1U << count) - 1) << first;
    if (data) access.record |= hashOf(data + done, count) << RecordLayout::kHashShift;
    RaceCell& cell = cells[(offset + done) / RaceCell::kWordBytes];

    if (access.isLocal)
      update(layout, cell.records, access, rivals);
    else
      updateShared(layout, cell, access, rivals);
  }
}

}  // namespace weft::cpu
