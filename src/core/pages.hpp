#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace weft {

// Zeroed memory from the system, with a margin on either side that costs only address space. GPUs forgive a kernel
// that reads a few rows outside its buffer, and applications have come to depend on that.
//
// It starts with small pages. Huge ones are faster, but one written byte would make 2 MiB resident, so they wait for a
// sign that much of the memory is used.
class Pages {
 public:
  // Throws std::bad_alloc.
  explicit Pages(size_t bytes);
  Pages(const Pages&) = delete;
  ~Pages();

  std::byte* data() const { return data_; }

  // A command is about to touch roughly this many bytes.
  void expectUse(size_t bytes);
  void expectLaunch(size_t workItems) {
    if (!isSettled_.load(std::memory_order_relaxed)) weighLaunch(workItems);
  }

 private:
  bool isDenseUse(size_t bytes) const;
  void adviseHugePages();
  void weighLaunch(size_t workItems);
  void collapseIfDense();

  size_t bytes_;
  size_t mappedBytes_;
  std::byte* mapping_;
  std::byte* data_;
  bool isGuarded_ = false;
  std::atomic<bool> isAdvised_{false};
  std::atomic<bool> hasSmallPages_{false};  // a command may have touched it before the advice
  std::atomic<bool> isSettled_;             // no launch can change its pages any more
  std::atomic<uint64_t> launches_{0};
};

}  // namespace weft
