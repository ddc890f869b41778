// Decides which buffers of a launch the workers replace by copies of their own. See abi/updated_buffer.hpp.
#pragma once

#include <boost/container/static_vector.hpp>
#include <span>

#include "abi/updated_buffer.hpp"
#include "core/kernel_code.hpp"

namespace weft::cpu {

struct CopiedBuffer {
  UpdatedBuffer use;
  std::span<std::byte> memory;  // whole elements
  uint32_t slotOffset = 0;      // in the argument block
  uint32_t bit = 0;             // in WorkContext::copiedBuffers
};

class CopyPlan {
 public:
  // The most that one worker's copies hold together: a grid of 128^3 floats. Larger ones would not stay in the caches.
  static constexpr size_t kMaxBytes = size_t{8} << 20;

  // Starts with the buffers for which a copy would be correct.
  CopyPlan(const KernelInfo& kernel, std::span<const UpdatedBuffer> candidates, const KernelArguments& arguments);

  // The workload's units are work-items.
  void keepThoseThatPay(const Workload& workload, unsigned workers);

  std::span<const CopiedBuffer> buffers() const { return {buffers_.data(), buffers_.size()}; }
  size_t argumentChunks() const { return argumentChunks_; }
  unsigned workers() const { return workers_; }

 private:
  boost::container::static_vector<CopiedBuffer, kMaxUpdatedBuffers> buffers_;
  size_t argumentChunks_;
  unsigned workers_ = 1;
};

}  // namespace weft::cpu
