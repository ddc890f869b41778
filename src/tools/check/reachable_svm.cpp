#include "tools/check/reachable_svm.hpp"

#include <algorithm>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "core/svm.hpp"
#include "tools/check/watched_commands.hpp"

namespace weft::check {
namespace {

uint64_t addressOf(const Memory& memory) { return reinterpret_cast<uintptr_t>(memory.data()); }

}  // namespace

ReachableSvm::ReachableSvm(const CheckTables& tables, const SvmUse& use)
    : own_(tables), reachesSystemMemory_(use.reachesSystemMemory) {
  if (tables.objects[kUnknownObject].space == kGlobalSpace) allocations_ = allSvm();
  if (allocations_.empty()) return;
  extended_ = std::make_unique<CheckTables>(tables);
  const bool mayBeWritten = tables.objects[kUnknownObject].mayBeWritten;
  for (const Ref<Memory>& allocation : allocations_) {
    const Storage* storage = storageOf(allocation.get());
    extended_->objects.push_back({storage ? storage->name() : "", kGlobalSpace, allocation->size(), 0, mayBeWritten});
  }
}

size_t ReachableSvm::find(uint64_t address) const {
  const auto found = std::ranges::lower_bound(allocations_, address, {}, [](const Ref<Memory>& allocation) {
    return addressOf(*allocation) + allocation->size();
  });
  return found != allocations_.end() && addressOf(**found) <= address ? found - allocations_.begin()
                                                                      : allocations_.size();
}

uint64_t ReachableSvm::startOf(uint64_t address) const {
  const size_t index = find(address);
  return index < allocations_.size() ? addressOf(*allocations_[index]) : kNullPageBytes;
}

uint64_t ReachableSvm::bytesOf(uint64_t address) const {
  const size_t index = find(address);
  return index < allocations_.size() ? allocations_[index]->size() : reachesSystemMemory_ ? kAddressSpaceBytes : 0;
}

void ReachableSvm::resolve(uint32_t& object, uint64_t& offset, uint64_t bytes) const {
  const size_t index = find(offset + kNullPageBytes);
  if (index == allocations_.size()) return;
  const uint64_t within = offset + kNullPageBytes - addressOf(*allocations_[index]);
  if (bytes > allocations_[index]->size() - within) return;
  object = objectOf(index);
  offset = within;
}

}  // namespace weft::check
