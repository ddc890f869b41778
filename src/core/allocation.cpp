#include "core/allocation.hpp"

#include <algorithm>
#include <atomic>
#include <boost/align/align_up.hpp>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#include "abi/kernel_info.hpp"
#include "abi/memory_slack.hpp"
#include "core/error.hpp"
#include "core/settings.hpp"
#include "core/slabs.hpp"

namespace weft {
namespace {

using boost::alignment::align_up;

constexpr size_t kLeastBlockBytes = 4 * kMaxAlignment;  // so that every size class keeps the alignment
static_assert(kMemorySlack % kMaxAlignment == 0);

// Arrays that start at the same offset within 4 KiB compete for the same cache sets, and make loads wait for unrelated
// stores. Successive allocations therefore start that much and a bit further on.
size_t nextStagger() {
  constexpr size_t kStep = (4 << 10) + 5 * kMaxAlignment;
  constexpr unsigned kPositions = 16;
  static std::atomic<unsigned> count{0};
  return count.fetch_add(1, std::memory_order_relaxed) % kPositions * kStep;
}

}  // namespace

Allocation::Block Allocation::allocate(size_t bytes, bool zeroed) {
  // A crash can be explained only if the overrun before it has left the heap alone.
  if (bytes < kMinSlabBlockBytes && !settings().supervision.isOn()) {
    void* block = std::aligned_alloc(kMaxAlignment, align_up(bytes + 2 * kMemorySlack, kMaxAlignment));
    if (!block) throw std::bad_alloc();
    std::byte* data = static_cast<std::byte*>(block) + kMemorySlack;
    if (zeroed) std::memset(data, 0, bytes);
    return {data, Source{nullptr, nullptr}};
  }
  if (bytes < kMaxSlabBlockBytes) {
    const SlabBlock block = takeSlabBlock(std::max(bytes, kLeastBlockBytes));
    if (zeroed && !block.isZeroed) std::memset(block.data, 0, bytes);
    return {block.data, Source{nullptr, block.slab}};
  }
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  const size_t offset = kMemorySlack + nextStagger();
  auto pages = std::make_unique<Pages>(offset + bytes + kMemorySlack);
  std::byte* data = pages->data() + offset;
  return {data, Source{std::move(pages), nullptr}};
}

Allocation::Allocation(size_t bytes, bool zeroed) {
  try {
    data_ = allocate(bytes, zeroed);
  } catch (const std::bad_alloc&) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no room for ", bytes, " more bytes");
  }
}

void Allocation::Source::operator()(std::byte* data) const {
  if (slab)
    returnSlabBlock({slab, data});
  else if (!pages)
    std::free(data - kMemorySlack);
}

}  // namespace weft
