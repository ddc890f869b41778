// How the runtime calls compiled code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft {

namespace cpu {
class PrintfBuffer;
}

// One worker's view of a launch. Unused dimensions have size 1 and offset 0.
struct WorkContext {
  using Triple = std::array<uint64_t, 3>;

  Triple globalSize;
  Triple globalOffset;
  Triple localSize;  // as it was enqueued
  Triple groupCount;
  // The box of work-items that one call runs, as global ids less the offset. It is one work-group under
  // VariantKey::groupBoxes; else any box that is not empty and starts on a multiple of the width.
  Triple begin;
  Triple end;
  Triple groupId;  // under VariantKey::groupBoxes; that of lane 0 if the lanes lie across groups
  // Both are aligned to kMaxAlignment and have kMemorySlack on either side.
  std::byte* localMemory;
  std::byte* scratch;
  std::byte* exchange;  // for a kernel that has collectives; see abi/collectives.h
  // What a generic pointer may point into. Private variables lie in the scratch memory or on the stack.
  std::byte* localEnd;
  std::byte* scratchEnd;
  std::byte* stack;
  std::byte* stackEnd;
  cpu::PrintfBuffer* output;
  // Under VariantRequest::locates: the place in the box of the first work-item of the vector that is running.
  std::array<uint32_t, 3>* gang;
  uint32_t dimensions;
  // Bit i says that the argument of VariantTraits::updatedBuffers[i] points to this worker's own copy.
  uint32_t copiedBuffers;
};

using KernelEntry = void (*)(const std::byte* arguments, const WorkContext* context);

inline constexpr const char* kEntrySymbol = "weft.entry";

// The library calls these. Only code for a debugger keeps the calls; all other reads the WorkContext.
inline constexpr const char* kExchangeSymbol = "weft.exchange";  // ptr (): WorkContext::exchange
inline constexpr const char* kSpaceOfSymbol = "weft.space_of";   // i32 (ptr): the AddressSpace of a generic pointer

}  // namespace weft
