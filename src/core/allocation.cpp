#include "core/allocation.hpp"

#include <sys/mman.h>

#include <atomic>
#include <boost/align/align_up.hpp>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/kernel_info.hpp"
#include "core/memory_slack.hpp"

namespace weft {
namespace {

using boost::alignment::align_up;

constexpr size_t kPageBytes = 4096;
constexpr size_t kHugePageBytes = 2 << 20;
constexpr size_t kMinMappedBytes = kHugePageBytes / 2;
static_assert(kMemorySlack % kMaxAlignment == 0);

// Arrays that start at the same offset within a page compete for the same cache sets, and make loads wait for unrelated
// stores. Successive allocations therefore start a page and a bit further on.
size_t nextStagger() {
  constexpr size_t kStep = kPageBytes + 5 * kMaxAlignment;
  constexpr unsigned kPositions = 16;
  static std::atomic<unsigned> count{0};
  return count.fetch_add(1, std::memory_order_relaxed) % kPositions * kStep;
}

// Starts on a huge page, so that all but the tail can be made of them. Null if the system refuses.
std::byte* mapAligned(size_t bytes) {
  void* mapping = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const size_t head = -reinterpret_cast<uintptr_t>(mapping) % kHugePageBytes;
  std::byte* start = static_cast<std::byte*>(mapping) + head;
  if (head != 0) munmap(mapping, head);
  munmap(start + bytes, kHugePageBytes - head);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

}  // namespace

Allocation::Allocation(size_t bytes, bool zeroed) : offset_(kMemorySlack) {
  if (bytes < kMinMappedBytes) {
    void* block = std::aligned_alloc(kMaxAlignment, align_up(offset_ + bytes + kMemorySlack, kMaxAlignment));
    block_.reset(static_cast<std::byte*>(block));
    if (block_ && zeroed) std::memset(data(), 0, bytes);
  } else if (bytes <= PTRDIFF_MAX) {
    offset_ += nextStagger();
    const size_t mappedBytes = align_up(offset_ + bytes + kMemorySlack, kPageBytes);
    block_ = {mapAligned(mappedBytes), Free{mappedBytes}};
  }
  if (!block_) fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no room for ", bytes, " more bytes");
}

void Allocation::Free::operator()(std::byte* block) const {
  if (mappedBytes != 0)
    munmap(block, mappedBytes);
  else
    std::free(block);
}

}  // namespace weft
