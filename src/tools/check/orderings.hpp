// What orders accesses besides work-group barriers: sub-group barriers, and releases that have been acquired.
#pragma once

#include <vector>

#include "abi/memory_orders.hpp"
#include "tools/check/group_barriers.hpp"
#include "tools/check/race_cells.hpp"
#include "tools/check/releases.hpp"

namespace weft::check {

// Follows one group at a time.
class Orderings {
 public:
  Orderings(const LaunchState& launch, const GroupBarriers& barriers);

  void beginGroup(uint64_t firstItem);

  uint64_t now(uint64_t item, unsigned memory) const;
  // Whether the access of `record` happens before what the work-item does now.
  bool precedes(uint64_t record, unsigned memory, uint64_t item) const;
  // Of the atomic function that is running.
  bool isWithinGroup() const { return isWithinGroup_; }

  void arriveAtBarrier(uint64_t item) { arrived_.join(stateOf(item).known); }
  void completeBarrier() { known_.join(arrived_); }
  void completeSubGroupBarrier(uint64_t firstItem, uint64_t count, uint32_t fences);

  void fence(uint64_t item, uint32_t fences, MemoryOrder order, MemoryScope scope);
  void beginAtomic(uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope, bool writes);
  void endAtomic(uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope);

 private:
  // For scopes within the group, and for those beyond it.
  template <class T>
  using ByReach = std::array<T, 2>;

  struct ItemState {
    Times clock{};
    Times subGroupMet{};  // what its sub-group did before this precedes it
    uint64_t subGroupStart = 0;
    uint64_t subGroupSize = 0;
    ByReach<Times> fenced{};
    ByReach<Knowledge> seen;  // it takes an acquire to know this
    Knowledge known;
  };

  ItemState& stateOf(uint64_t item) { return items_[item - firstItem_]; }
  const ItemState& stateOf(uint64_t item) const { return items_[item - firstItem_]; }
  uint64_t epochStart(unsigned memory) const { return layout_.startOf(barriers_.epoch(1U << memory)); }
  void setClock(uint64_t item, unsigned memory, uint64_t time);
  unsigned channelOf(uint64_t address, bool beyondGroup) const;
  void release(uint64_t item, uint64_t address, bool beyondGroup);

  const RecordLayout& layout_;
  const GroupBarriers& barriers_;
  Releases& releases_;
  uint64_t firstItem_ = 0;
  bool isWithinGroup_ = false;
  std::vector<ItemState> items_;
  ByReach<uint32_t> fences_{};  // that any of the group has released
  Knowledge arrived_;
  Knowledge known_;                                       // to all of the group
  std::array<Knowledge, Knowledge::kChannels> channels_;  // whose scope is the group
};

}  // namespace weft::check
