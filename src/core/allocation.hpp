#pragma once

#include <cstddef>
#include <memory>

namespace weft {

// Memory for kernels: aligned to kMaxAlignment, with kMemorySlack readable bytes on either side.
class Allocation {
 public:
  Allocation() = default;
  // Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Allocation(size_t bytes, bool zeroed = false);

  std::byte* data() const { return block_ ? block_.get() + offset_ : nullptr; }

 private:
  struct Free {
    size_t mappedBytes;  // 0 for a block from the heap
    void operator()(std::byte* block) const;
  };

  std::unique_ptr<std::byte, Free> block_{nullptr, Free{0}};
  size_t offset_ = 0;
};

}  // namespace weft
