#pragma once

#include <cstddef>
#include <memory>

namespace weft::check {

// Zeros for shadow state. A large block takes room only where it is written.
class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  // Fails with CL_OUT_OF_HOST_MEMORY.
  explicit ZeroedMemory(size_t bytes);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(block_.get());
  }

 private:
  struct Free {
    size_t mappedBytes;  // 0 for a block from the heap
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Free> block_{nullptr, Free{0}};
};

}  // namespace weft::check
