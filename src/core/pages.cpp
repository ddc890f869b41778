#include "core/pages.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/align/align_up.hpp>
#include <new>

#include "core/settings.hpp"
#include "support/host_resources.hpp"
#include "support/saturating.hpp"

namespace weft {
namespace {

using boost::alignment::align_up;

constexpr size_t kMaxPageBytes = 64 << 10;
// Two rows of an 8K picture of float4, and 256 of them: a tiled filter can stray as far as its work-group is high.
constexpr size_t kMinMarginBytes = 256 << 10;
constexpr size_t kMaxMarginBytes = 32 << 20;
// Memory is used densely if one part in this many is touched, which bounds what huge pages can waste.
constexpr size_t kDenseShare = 8;
// MADV_COLLAPSE, which older C libraries do not name. Linux before 6.1 refuses it, and collapses in the background.
constexpr int kCollapse = 25;

constexpr unsigned kMaxGuardedMappings = 4096;

std::atomic<size_t> totalMarginBytes{0};
std::atomic<unsigned> guardedMappings{0};

// A huge page stands for all the pages that one page of a page table lists.
size_t pagesPerHugePage() { return pageBytes() / sizeof(uint64_t); }
size_t hugePageBytes() { return pagesPerHugePage() * pageBytes(); }

// Under `ulimit -v` or `ulimit -d`, address space is scarce too, and wide margins get only a small share of it.
size_t marginFor(size_t bytes) {
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = space;
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
  const size_t wide = std::clamp(bytes, kMinMarginBytes, kMaxMarginBytes);
  return totalMarginBytes + 2 * wide <= std::min(space.rlim_cur, data.rlim_cur) / 16 ? wide : kMinMarginBytes;
}

size_t residentPagesIn(std::byte* hugePage) {
  std::array<unsigned char, kMaxPageBytes / sizeof(uint64_t)> states;
  if (mincore(hugePage, hugePageBytes(), states.data()) != 0) return 0;
  return std::count_if(states.begin(), states.begin() + pagesPerHugePage(),
                       [](unsigned char state) { return state & 1; });
}

}  // namespace

// The margins have the same protection as the rest, so that the system can merge neighbouring mappings: a process may
// have only some 65,000.
Pages::Pages(size_t bytes) : bytes_(align_up(bytes, pageBytes())), isSettled_(bytes_ < hugePageBytes()) {
  const size_t margin = marginFor(bytes_);
  const size_t alignment = bytes_ < hugePageBytes() ? pageBytes() : hugePageBytes();
  mappedBytes_ = bytes_ + 2 * margin + alignment - pageBytes();
  void* mapping =
      mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  madvise(mapping, mappedBytes_, MADV_NOHUGEPAGE);
  mapping_ = static_cast<std::byte*>(mapping);
  data_ = static_cast<std::byte*>(align_up(mapping_ + margin, alignment));
  totalMarginBytes += mappedBytes_ - bytes_;
  // An overrun then ends here, before it damages what is needed to explain it.
  if (!settings().supervision.isOn() || guardedMappings >= kMaxGuardedMappings) return;
  isGuarded_ = true;
  ++guardedMappings;
  for (std::byte* end : {mapping_, mapping_ + mappedBytes_ - pageBytes()}) mprotect(end, pageBytes(), PROT_READ);
}

Pages::~Pages() {
  munmap(mapping_, mappedBytes_);
  totalMarginBytes -= mappedBytes_ - bytes_;
  if (isGuarded_) --guardedMappings;
}

bool Pages::isDenseUse(size_t bytes) const { return bytes >= bytes_ / kDenseShare; }

void Pages::adviseHugePages() {
  if (!isAdvised_.exchange(true)) madvise(data_, bytes_, MADV_HUGEPAGE);
}

void Pages::expectUse(size_t bytes) {
  if (bytes_ < hugePageBytes() || isAdvised_) return;
  if (!isDenseUse(bytes)) {
    hasSmallPages_ = true;
    return;
  }
  adviseHugePages();
  if (!hasSmallPages_) isSettled_ = true;
}

// Each work-item is taken to touch a page. That misjudges a few work-items with long loops, and memory that the host
// filled piece by piece, so memory that is launched on again is measured, ever more rarely.
void Pages::weighLaunch(size_t workItems) {
  expectUse(saturatingMultiply(workItems, pageBytes()));
  const uint64_t launches = ++launches_;
  if (!isSettled_ && launches > 1 && std::has_single_bit(launches)) collapseIfDense();
}

void Pages::collapseIfDense() {
  std::byte* const end = data_ + bytes_ / hugePageBytes() * hugePageBytes();
  if (!isAdvised_) {
    size_t resident = 0;
    for (std::byte* page = data_; page != end; page += hugePageBytes()) resident += residentPagesIn(page);
    if (!isDenseUse(resident * pageBytes())) return;
    adviseHugePages();
  }
  isSettled_ = true;
  for (std::byte* page = data_; page != end; page += hugePageBytes())
    if (residentPagesIn(page) >= pagesPerHugePage() / 2) madvise(page, hugePageBytes(), kCollapse);
}

}  // namespace weft
