#pragma once

#include "core/memory.hpp"

namespace weft {

class Buffer final : public Memory {
 public:
  static constexpr const char* kName = "buffer";
  static bool accepts(const Memory& memory) { return memory.isBuffer(); }

  Buffer(Context& context, cl_mem_flags flags, size_t size, void* hostPointer,
         std::unique_ptr<UnifiedTraits> unified = nullptr);
  // A sub-buffer. Its offset is a multiple of kMaxAlignment, so no later call meets a misaligned one.
  Buffer(Buffer& parent, cl_mem_flags flags, size_t offset, size_t size);

  // Fails with CL_INVALID_VALUE unless the range is within the buffer.
  void requireRange(size_t offset, size_t bytes) const;
};

}  // namespace weft
