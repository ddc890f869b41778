#pragma once

#include <memory>
#include <vector>

#include "core/pages.hpp"
#include "devices/cpu/exec/copy_plan.hpp"

namespace weft::cpu {

// One worker's copies of the buffers in a CopyPlan. Their memory is kept from one launch to the next.
class WorkerCopies {
 public:
  // Replaces `arguments` by a block that points to the copies, and returns WorkContext::copiedBuffers. The first call
  // after a merge sets the copies up. If there is no memory for them, the worker updates the buffers themselves.
  uint32_t substitute(const CopyPlan& plan, const ArgumentChunk*& arguments, unsigned worker);

  // Applies the copies to their buffers, by atomics, as other workers and launches may be updating those too.
  // The plan must still be alive.
  void merge() noexcept;

 private:
  void setUp(const ArgumentChunk* arguments);

  const CopyPlan* plan_ = nullptr;
  unsigned worker_ = 0;
  uint32_t copiedBuffers_ = 0;
  boost::container::static_vector<std::byte*, kMaxUpdatedBuffers> copies_;
  std::vector<ArgumentChunk> arguments_;
  std::unique_ptr<Pages> memory_;
  size_t capacity_ = 0;
};

}  // namespace weft::cpu
