#include "core/svm.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <ranges>

#include "core/buffer.hpp"
#include "support/sync.hpp"

namespace weft {
namespace {

using Allocations = std::map<const void*, Ref<Memory>, std::greater<>>;

// Nodes are made and destroyed outside the lock: the last reference to an allocation may run a context's callbacks.
struct Registry {
  SpinLock lock;
  Allocations allocations;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

size_t bytesFrom(const void* start, const Memory& allocation) {
  return allocation.data() + allocation.size() - static_cast<const std::byte*>(start);
}

}  // namespace

void* allocateSvm(Context& context, cl_mem_flags flags, size_t bytes, std::unique_ptr<UnifiedTraits> unified) {
  flags |= kSvmAllocation | (unified ? kUnifiedAllocation : 0);
  const Ref<Memory> allocation = makeRef<Buffer>(context, flags, bytes, nullptr, std::move(unified));
  Allocations added{{allocation->data(), allocation}};
  const std::lock_guard lock(registry().lock);
  registry().allocations.merge(added);
  return allocation->data();
}

void freeSvm(const Memory& allocation) {
  Allocations::node_type removed;
  const std::lock_guard lock(registry().lock);
  removed = registry().allocations.extract(allocation.data());
}

Ref<Memory> findSvm(const void* start, size_t bytes) {
  const std::lock_guard lock(registry().lock);
  const auto found = registry().allocations.lower_bound(start);
  if (found == registry().allocations.end()) return nullptr;
  const Memory& allocation = *found->second;
  const bool startsWithin = std::less_equal<const void*>()(start, allocation.data() + allocation.size());
  return startsWithin && bytes <= bytesFrom(start, allocation) ? found->second : nullptr;
}

std::vector<Ref<Memory>> allSvm() {
  std::vector<Ref<Memory>> all;
  const std::lock_guard lock(registry().lock);
  all.reserve(registry().allocations.size());
  for (const auto& entry : std::views::reverse(registry().allocations)) all.push_back(entry.second);
  return all;
}

void noteUse(Command& command, const Memory* memory) {
  if (memory && memory->unified()) command.uses.push_back(memory->unified()->uses.begin());
}

Ref<Memory> checkedSvmRange(const void* start, size_t bytes, cl_int error) {
  Ref<Memory> allocation = findSvm(start);
  if (allocation && bytes > bytesFrom(start, *allocation))
    fail(error, bytes, " bytes at offset ", allocation->size() - bytesFrom(start, *allocation), " do not fit ",
         allocation->unified() ? "a USM" : "an SVM", " allocation of ", allocation->size(), " bytes");
  return allocation;
}

}  // namespace weft
