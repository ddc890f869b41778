#include "core/recycled.hpp"

#include <pthread.h>

#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "support/sync.hpp"

namespace weft {
namespace {

constexpr size_t kStep = Recycled::kAlignment;
// A sanitizer must see each object's own lifetime.
constexpr size_t kMaxRecycledBytes = __has_feature(address_sanitizer) ? 0 : 4096;
constexpr size_t kMaxSpareBytes = 4 << 20;

struct Block {
  Block* next;
};

// One thread often allocates what another frees. With a list for each, they meet only when the first runs dry.
class FreeBlocks {
 public:
  void* take(size_t bytes) {
    const std::lock_guard lock(stock_.lock);
    if (!stock_.first) {
      const std::lock_guard returnsLock(returns_.lock);
      stock_.first = std::exchange(returns_.first, nullptr);
      returns_.bytes = 0;
    }
    if (!stock_.first) return nullptr;
    Block* block = std::exchange(stock_.first, stock_.first->next);
    // The next block is likely to be in the cache of the core that freed it.
    if (stock_.first) prefetchForWriting(stock_.first, bytes);
    return block;
  }

  bool keep(void* block, size_t bytes) {
    const std::lock_guard lock(returns_.lock);
    if (returns_.bytes >= kMaxSpareBytes) return false;
    returns_.first = new (block) Block{returns_.first};
    returns_.bytes += bytes;
    return true;
  }

 private:
  struct alignas(kCacheLineBytes) List {
    SpinLock lock;
    Block* first = nullptr;
    size_t bytes = 0;
  };

  List stock_;
  List returns_;
};

constinit std::array<FreeBlocks, kMaxRecycledBytes / kStep + 1> freeBlocks;

// Another thread may have been changing a list at the fork, so the child abandons them all.
[[gnu::constructor]] void abandonListsAfterFork() {
  pthread_atfork(nullptr, nullptr, [] {
    for (FreeBlocks& blocks : freeBlocks) std::construct_at(&blocks);
  });
}

size_t stepsFor(size_t bytes) { return (bytes + kStep - 1) / kStep; }

}  // namespace

void* Recycled::operator new(size_t bytes) {
  const size_t steps = stepsFor(bytes);
  void* block = bytes <= kMaxRecycledBytes ? freeBlocks[steps].take(bytes) : nullptr;
  return block ? block : ::operator new(steps * kStep, std::align_val_t{kAlignment});
}

void Recycled::operator delete(void* block, size_t bytes) noexcept {
  if (bytes > kMaxRecycledBytes || !freeBlocks[stepsFor(bytes)].keep(block, bytes))
    ::operator delete(block, std::align_val_t{kAlignment});
}

}  // namespace weft
