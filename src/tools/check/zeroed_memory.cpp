#include "tools/check/zeroed_memory.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "core/error.hpp"

namespace weft::check {
namespace {

constexpr size_t kMinMappedBytes = 1 << 20;
// The shadow of a vast buffer is often touched sparsely, and each touch would make a whole huge page resident.
constexpr size_t kMaxBytesInHugePages = 256 << 20;

}  // namespace

ZeroedMemory::ZeroedMemory(size_t bytes) {
  if (bytes == 0) return;
  if (bytes < kMinMappedBytes) {
    block_.reset(std::calloc(bytes, 1));
  } else if (void* block =
                 mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
             block != MAP_FAILED) {
    madvise(block, bytes, bytes <= kMaxBytesInHugePages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    block_ = {block, Free{bytes}};
  }
  if (!block_) fail(CL_OUT_OF_HOST_MEMORY, "no room for ", bytes, " bytes of the checker's shadow memory");
}

void ZeroedMemory::Free::operator()(void* block) const {
  if (mappedBytes != 0)
    munmap(block, mappedBytes);
  else
    std::free(block);
}

}  // namespace weft::check
