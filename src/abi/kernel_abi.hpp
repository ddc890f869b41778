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
  Triple localSize;
  Triple groupCount;
  // The box of work-items that one call runs, as global ids less the offset. It is one work-group under
  // VariantKey::groupBoxes; else any box that is not empty and starts on a multiple of the width.
  Triple begin;
  Triple end;
  Triple groupId;  // under VariantKey::groupBoxes; that of lane 0 if the lanes lie across groups
  // Both are aligned to kMaxAlignment and have kMemorySlack on either side.
  std::byte* localMemory;
  std::byte* scratch;
  cpu::PrintfBuffer* output;
  uint32_t dimensions;
  // Bit i says that the argument of VariantTraits::updatedBuffers[i] points to this worker's own copy.
  uint32_t copiedBuffers;
};

using KernelEntry = void (*)(const std::byte* arguments, const WorkContext* context);

inline constexpr const char* kEntrySymbol = "weft.entry";

}  // namespace weft
