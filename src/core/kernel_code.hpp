// The launch half of the device interface.
#pragma once

#include <cstddef>
#include <cstdint>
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

// A kernel's arguments as they stand. A launch copies them.
struct KernelArguments {
  std::span<const ArgumentChunk> block;  // laid out as KernelInfo says
  std::span<Memory* const> memory;       // for each argument; null where it is no memory object
  size_t localBytes = 0;                 // to the end of the last local argument
  std::span<const size_t> localSizes;    // for each argument; 0 where it is not local memory
};

class KernelCode {
 public:
  virtual ~KernelCode() = default;

  virtual size_t maxGroupSize() const = 0;
  virtual size_t preferredGroupMultiple() const = 0;
  // The same for every launch. Only a group's last sub-group may be smaller.
  virtual size_t subGroupSize() const = 0;
  // Compiles the kernel if this is the first launch of its kind. The command keeps the code and the memory alive.
  virtual std::unique_ptr<Command> makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                              unsigned workers) = 0;
};

}  // namespace weft
