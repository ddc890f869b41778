#include "core/buffer.hpp"

#include <cstring>

#include "support/saturating.hpp"

namespace weft {

Buffer::Buffer(Context& context, cl_mem_flags flags, size_t size, void* hostPointer,
               std::unique_ptr<UnifiedTraits> unified)
    : Memory(context, CL_MEM_OBJECT_BUFFER, flags, size, hostPointer, std::move(unified)) {
  if (flags & CL_MEM_COPY_HOST_PTR) std::memcpy(data(), hostPointer, size);
}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, size_t offset, size_t size)
    : Memory(parent, CL_MEM_OBJECT_BUFFER, flags, offset, size) {}

void Buffer::requireRange(size_t offset, size_t bytes) const {
  if (saturatingAdd(offset, bytes) > size())
    fail(CL_INVALID_VALUE, bytes, " bytes at offset ", offset, " do not fit a buffer of ", size(), " bytes");
}

}  // namespace weft
