// The SVM allocations that a launch may reach through pointers of unknown origin.
#pragma once

#include <vector>

#include "abi/check_tables.hpp"
#include "core/kernel_code.hpp"
#include "core/memory.hpp"

namespace weft::check {

// On Weft a kernel can reach every allocation, whatever clSetKernelExecInfo lists, so this has all that exist.
class ReachableSvm {
 public:
  ReachableSvm(const CheckTables& tables, const SvmUse& use);

  // The kernel's, with an object for each allocation after its own.
  const CheckTables& tables() const { return extended_ ? *extended_ : own_; }
  const std::vector<Ref<Memory>>& allocations() const { return allocations_; }
  uint32_t objectOf(size_t allocation) const { return own_.objects.size() + allocation; }

  // The index of the allocation that holds the address or ends there, or the number of allocations.
  size_t find(uint64_t address) const;
  // See kCheckSvmStart and kCheckSvmBytes.
  uint64_t startOf(uint64_t address) const;
  uint64_t bytesOf(uint64_t address) const;

  // Turns an access at an offset in the whole address space into one to the allocation that holds it, if any does.
  void resolve(uint32_t& object, uint64_t& offset, uint64_t bytes) const;

 private:
  const CheckTables& own_;
  std::unique_ptr<CheckTables> extended_;
  std::vector<Ref<Memory>> allocations_;
  bool reachesSystemMemory_;
};

}  // namespace weft::check
