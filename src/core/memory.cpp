#include "core/memory.hpp"

#include <boost/align/align_up.hpp>

#include "core/observer.hpp"
#include "core/svm.hpp"

namespace weft {
namespace {

// OpenCL leaves new memory undefined, but a GPU's is mostly zero, and applications have come to depend on that.
Allocation allocate(cl_mem_flags flags, size_t size) {
  if (flags & CL_MEM_USE_HOST_PTR) return {};
  return Allocation(size, /*zeroed=*/!(flags & CL_MEM_COPY_HOST_PTR));
}

size_t alignmentOf(const UnifiedTraits* unified) { return std::max(kMaxAlignment, unified ? unified->alignment : 0); }

}  // namespace

void validateMapFlags(cl_map_flags flags) {
  if ((flags & ~(CL_MAP_READ | CL_MAP_WRITE)) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
    fail(CL_INVALID_VALUE, "map flags ", Hex{flags},
         " are not valid; pass CL_MAP_READ, CL_MAP_WRITE, both, or CL_MAP_WRITE_INVALIDATE_REGION alone");
}

Memory::Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void* hostPointer,
               std::unique_ptr<UnifiedTraits> unified)
    : context_(&context),
      svm_(flags & CL_MEM_USE_HOST_PTR ? findSvm(hostPointer, size) : nullptr),
      type_(type),
      flags_(flags),
      unified_(std::move(unified)),
      allocation_(allocate(flags, size + alignmentOf(unified_.get()) - kMaxAlignment)),
      data_(flags & CL_MEM_USE_HOST_PTR
                ? static_cast<std::byte*>(hostPointer)
                : static_cast<std::byte*>(boost::alignment::align_up(allocation_.data(), alignmentOf(unified_.get())))),
      size_(size) {
  if (flags & CL_MEM_COPY_HOST_PTR) allocation_.expectUse(size);
  notify(&Observer::memoryCreated, *this);
}

Memory::Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size)
    : context_(parent.context_),
      parent_(&parent),
      svm_(parent.svm_),
      type_(type),
      flags_(flags),
      data_(parent.data_ + offset),
      size_(size) {
  notify(&Observer::memoryCreated, *this);
}

Memory::~Memory() { destructorCalls_.run(handle()); }

void Memory::requireHostRead() const {
  if (flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
    fail(CL_INVALID_OPERATION,
         "the host may not read memory made with CL_MEM_HOST_WRITE_ONLY or CL_MEM_HOST_NO_ACCESS");
}

void Memory::requireHostWrite() const {
  if (flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
    fail(CL_INVALID_OPERATION,
         "the host may not write memory made with CL_MEM_HOST_READ_ONLY or CL_MEM_HOST_NO_ACCESS");
}

void Memory::requireMappable(cl_map_flags flags) const {
  validateMapFlags(flags);
  if (flags & CL_MAP_READ) requireHostRead();
  if (flags & ~CL_MAP_READ) requireHostWrite();
}

void Memory::addMapping(void* pointer) {
  const std::lock_guard lock(mutex_);
  ++mappings_[pointer];
  ++mapCount_;
}

void Memory::removeMapping(void* pointer) {
  const std::lock_guard lock(mutex_);
  const auto mapping = mappings_.find(pointer);
  if (mapping == mappings_.end()) fail(CL_INVALID_VALUE, pointer, " is not a current mapping of this memory object");
  if (--mapping->second == 0) mappings_.erase(mapping);
  --mapCount_;
}

cl_uint Memory::mapCount() const {
  const std::lock_guard lock(mutex_);
  return mapCount_;
}

}  // namespace weft
