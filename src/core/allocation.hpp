#pragma once

#include <cstddef>
#include <memory>

#include "core/pages.hpp"

namespace weft {

class Slab;

// Memory for kernels: aligned to kMaxAlignment, with kMemorySlack readable bytes on either side. Unless it is smaller
// than a page, it also has the margins of Pages.
class Allocation {
 public:
  Allocation() = default;
  // Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Allocation(size_t bytes, bool zeroed = false);

  std::byte* data() const { return data_.get(); }

  // These decide the size of its pages; see Pages.
  void expectUse(size_t bytes) const {
    if (Pages* pages = data_.get_deleter().pages.get()) pages->expectUse(bytes);
  }
  void expectLaunch(size_t workItems) const {
    if (Pages* pages = data_.get_deleter().pages.get()) pages->expectLaunch(workItems);
  }

 private:
  // With neither, the memory is from the heap.
  struct Source {
    std::unique_ptr<Pages> pages;
    Slab* slab;
    void operator()(std::byte* data) const;
  };
  using Block = std::unique_ptr<std::byte, Source>;

  static Block allocate(size_t bytes, bool zeroed);

  Block data_{nullptr, Source{nullptr, nullptr}};
};

}  // namespace weft
