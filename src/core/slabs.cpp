#include "core/slabs.hpp"

#include <pthread.h>

#include <bit>
#include <boost/align/align_up.hpp>
#include <boost/intrusive/list.hpp>
#include <map>
#include <mutex>
#include <vector>

#include "abi/kernel_info.hpp"
#include "abi/memory_slack.hpp"
#include "core/pages.hpp"

namespace weft {
namespace {

namespace intrusive = boost::intrusive;

using OpenHook = intrusive::list_base_hook<intrusive::tag<struct OpenTag>>;
using IdleHook = intrusive::list_base_hook<intrusive::tag<struct IdleTag>>;
using OpenSlabs = intrusive::list<Slab, intrusive::base_hook<OpenHook>>;

constexpr size_t kSlabBytes = 2 << 20;
// Slabs with no block in use that are kept for the next allocations.
constexpr size_t kMaxIdleSlabs = 16;
// The odd multiple of the alignment also keeps equal blocks from competing for the same cache sets.
constexpr size_t kGapBytes = 2 * kMemorySlack + kMaxAlignment;

// Four sizes to each power of two.
size_t sizeClassOf(size_t bytes) { return boost::alignment::align_up(bytes, std::bit_floor(bytes) / 4); }

}  // namespace

class Slab : public OpenHook, public IdleHook {
 public:
  // `colour` tells slabs apart, so that their first blocks start at different places in a page.
  Slab(size_t blockBytes, size_t colour, OpenSlabs& peers)
      : peers(peers),
        stride_(blockBytes + kGapBytes),
        capacity_(kSlabBytes / blockBytes),
        offset_(kMemorySlack + colour % 8 * 3 * kMaxAlignment),
        pages_(offset_ + capacity_ * stride_) {
    returned_.reserve(capacity_);
  }

  bool isFull() const { return returned_.empty() && cut_ == capacity_; }
  bool isIdle() const { return returned_.size() == cut_; }

  SlabBlock take() {
    if (returned_.empty()) return {this, pages_.data() + offset_ + cut_++ * stride_, true};
    std::byte* data = returned_.back();
    returned_.pop_back();
    return {this, data, false};
  }

  void put(std::byte* data) { returned_.push_back(data); }

  OpenSlabs& peers;  // the slabs of its size class that are not full

 private:
  size_t stride_;
  size_t capacity_;
  size_t offset_;
  Pages pages_;
  size_t cut_ = 0;
  std::vector<std::byte*> returned_;
};

namespace {

struct Pool {
  std::mutex mutex;
  std::map<size_t, OpenSlabs> open;                            // by size class
  intrusive::list<Slab, intrusive::base_hook<IdleHook>> idle;  // oldest first
  size_t slabsMade = 0;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

// A child must not find the pool halfway through a change.
[[gnu::constructor]] void lockPoolWhileForking() {
  constexpr auto kUnlock = [] { pool().mutex.unlock(); };
  pthread_atfork([] { pool().mutex.lock(); }, kUnlock, kUnlock);
}

}  // namespace

SlabBlock takeSlabBlock(size_t bytes) {
  Pool& all = pool();
  const size_t blockBytes = sizeClassOf(bytes);
  const std::lock_guard lock(all.mutex);
  OpenSlabs& open = all.open[blockBytes];
  if (open.empty()) open.push_front(*new Slab(blockBytes, all.slabsMade++, open));
  Slab& slab = open.front();
  if (slab.IdleHook::is_linked()) all.idle.erase(all.idle.iterator_to(slab));
  const SlabBlock block = slab.take();
  if (slab.isFull()) open.pop_front();
  return block;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the pool exists, and the slab has reserved room for all its blocks.
void returnSlabBlock(const SlabBlock& block) noexcept {
  Pool& all = pool();
  Slab& slab = *block.slab;
  const std::lock_guard lock(all.mutex);
  if (slab.isFull()) slab.peers.push_front(slab);
  slab.put(block.data);
  if (slab.isIdle()) all.idle.push_back(slab);
  if (all.idle.size() <= kMaxIdleSlabs) return;
  all.idle.pop_front_and_dispose([](Slab* oldest) {
    oldest->peers.erase(oldest->peers.iterator_to(*oldest));
    delete oldest;
  });
}

}  // namespace weft
