// What must be known of a launch to say where it is, from inside a signal handler.
#pragma once

#include <optional>
#include <vector>

#include "abi/kernel_abi.hpp"
#include "abi/requests.hpp"
#include "core/observer.hpp"

namespace weft::supervise {

// The first and the last work-item of a vector.
struct Gang {
  Size3 first{};
  Size3 last{};
};

struct LaunchFacts {
  explicit LaunchFacts(const LaunchDetails& launch);

  // These two allocate nothing. The frame is one of `traits.lines`; there is none outside the launch's code.
  std::optional<uint32_t> frameAt(uintptr_t instruction) const;
  Gang gangIn(const WorkContext& context) const;

  // With the block that a worker has, whose pointers may be to its own copies.
  KernelArguments arguments(const std::byte* block) const;

  const ProgramContents& program;
  const KernelInfo& kernel;
  const VariantTraits& traits;
  VariantKey key;
  NDRange range;  // with the local size that the device chose
  const std::byte* code;
  const std::byte* variables;
  std::vector<Memory*> memory;
  std::vector<size_t> localSizes;
  size_t blockChunks;
  bool reachesSystemMemory;
};

// "work-item (1, 0, 0)", or "one of the work-items (0, 0, 0) to (7, 0, 0)".
std::string describe(const Gang& gang, std::string_view several);

}  // namespace weft::supervise
