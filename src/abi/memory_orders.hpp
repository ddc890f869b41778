// OpenCL C's memory_order, memory_scope and cl_mem_fence_flags, by the numbers that Clang gives them.
#pragma once

#include <cstdint>

namespace weft {

enum class MemoryOrder : uint32_t { Relaxed = 0, Acquire = 2, Release = 3, AcquireRelease = 4, Sequential = 5 };
enum class MemoryScope : uint32_t { WorkItem, WorkGroup, Device, AllDevices, SubGroup };
enum Fence : uint32_t { kLocalFence = 1, kGlobalFence = 2, kImageFence = 4, kAllFences = 7 };

constexpr bool acquires(MemoryOrder order) { return order != MemoryOrder::Relaxed && order != MemoryOrder::Release; }
constexpr bool releases(MemoryOrder order) { return order >= MemoryOrder::Release; }
constexpr bool spansGroups(MemoryScope scope) {
  return scope == MemoryScope::Device || scope == MemoryScope::AllDevices;
}

}  // namespace weft
