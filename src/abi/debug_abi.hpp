// How a debugging variant calls the runtime.
#pragma once

#include <cstdint>

#include "abi/kernel_abi.hpp"

namespace weft {

// A constant in each debugging variant. Both functions run one work-item, and are the same code.
struct DebugKernel {
  KernelEntry watched;
  // Has no debug information, so no breakpoint lands in it: the work-items that were not chosen run at full speed.
  KernelEntry unwatched;
  const char* name;
  uint64_t privateBytes;
  uint64_t hasBarriers;
};

// void (const std::byte* arguments, const WorkContext*, const DebugKernel*), which is all that the entry calls.
inline constexpr const char* kRunBoxSymbol = "weft.debug.run";
// void (): the group's other work-items run, up to their next barrier or yield, before this one goes on.
inline constexpr const char* kYieldSymbol = "weft.yield";
// void (): precedes a read that may be part of a wait. After many, the group's other work-items get a turn.
inline constexpr const char* kPollSymbol = "weft.debug.poll";
// Of every DebugKernel::watched, so that gdb can stop in a kernel whose name it does not know.
inline constexpr const char* kWatchedSymbol = "weft_kernel";

}  // namespace weft
