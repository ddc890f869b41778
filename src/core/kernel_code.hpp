// The launch half of the device interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "abi/kernel_info.hpp"
#include "core/command.hpp"

namespace weft {

class Memory;

// A valid, non-empty range. Unused dimensions have size 1 and offset 0.
struct NDRange {
  uint32_t dimensions = 1;
  Size3 globalSize{1, 1, 1};
  Size3 globalOffset{};
  Size3 localSize{};  // zeros leave it to the device
};

struct alignas(kMaxAlignment) ArgumentChunk {
  std::byte bytes[kMaxAlignment];
};

// What a launch has of shared virtual memory. An argument that points into an allocation has that as its memory object.
struct SvmUse {
  bool hasInnerPointer = false;           // an argument points elsewhere than to the start of a memory object
  bool hasSystemPointer = false;          // an argument points into no memory object, and is not null
  bool reachesSystemMemory = false;       // so, or the application says that stored pointers may
  std::span<const void* const> indirect;  // into the allocations that it names for stored pointers
};

// A kernel's arguments as they stand. A launch copies them.
struct KernelArguments {
  std::span<const ArgumentChunk> block;  // laid out as KernelInfo says
  std::span<Memory* const> memory;       // for each argument; null where it is no memory object
  size_t localBytes = 0;                 // to the end of the last local argument
  std::span<const size_t> localSizes;    // for each argument; 0 where it is not local memory
  SvmUse svm;

  // What an argument of ArgKind::Buffer holds.
  const std::byte* pointer(const ArgInfo& arg) const {
    const std::byte* held = nullptr;
    std::memcpy(&held, reinterpret_cast<const std::byte*>(block.data()) + arg.offset, sizeof held);
    return held;
  }
};

class KernelCode {
 public:
  virtual ~KernelCode() = default;

  virtual size_t maxGroupSize() const = 0;
  virtual size_t preferredGroupMultiple() const = 0;
  // The same for every launch. Only a group's last sub-group may be smaller.
  virtual size_t subGroupSize() const = 0;
  // The local size that a launch of this range would have.
  virtual Size3 groupSizeFor(const NDRange& range, size_t localBytes, unsigned workers) const = 0;
  // Compiles the kernel if this is the first launch of its kind. The command keeps the code and the memory alive.
  virtual std::unique_ptr<Command> makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                              unsigned workers) = 0;
};

}  // namespace weft
