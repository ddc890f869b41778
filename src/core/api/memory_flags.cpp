#include "core/api/memory_flags.hpp"

#include <bit>

#include "core/api/version_gate.hpp"

namespace weft::api {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

// Of one group of flags, a view may keep its parent's, narrow the `widest`, or ask for the `narrowest`.
cl_mem_flags inheritAccess(cl_mem_flags own, cl_mem_flags parents, cl_mem_flags widest, cl_mem_flags narrowest) {
  if (own == 0) return parents;
  if (own != parents && parents != 0 && parents != widest && own != narrowest)
    fail(CL_INVALID_VALUE, "flag ", Hex{own}, " allows an access that the parent's flag ", Hex{parents}, " forbids");
  return own;
}

}  // namespace

void validateMemoryFlags(cl_mem_flags flags) {
  requireVersionOfFlags(Addition::MemoryFlag, flags);
  if (const cl_mem_flags unknown = flags & ~(kKernelAccess | kHostAccess | kPlacement))
    fail(CL_INVALID_VALUE, Hex{unknown}, " is not a flag of a buffer or an image");
  if (std::popcount(flags & kKernelAccess) > 1)
    fail(CL_INVALID_VALUE, "pass at most one of CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY");
  if (std::popcount(flags & kHostAccess) > 1)
    fail(CL_INVALID_VALUE,
         "pass at most one of CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS");
  if ((flags & CL_MEM_USE_HOST_PTR) && (flags & kPlacement) != CL_MEM_USE_HOST_PTR)
    fail(CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR cannot go with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

void validateImageQueryFlags(cl_mem_flags flags) {
  requireVersionOfFlags(Addition::MemoryFlag, flags);
  validateMemoryFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
}

cl_mem_flags checkedMemoryFlags(cl_mem_flags flags, const void* hostPointer) {
  validateMemoryFlags(flags);
  const bool needsPointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  if (needsPointer && !hostPointer)
    fail(CL_INVALID_HOST_PTR, "CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR need a host_ptr, and it is NULL");
  if (!needsPointer && hostPointer)
    fail(CL_INVALID_HOST_PTR, "host_ptr is given; pass CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR with it");
  return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

cl_mem_flags inheritedMemoryFlags(cl_mem_flags flags, const Memory& parent) {
  validateMemoryFlags(flags);
  if (flags & kPlacement)
    fail(CL_INVALID_VALUE, "the CL_MEM_*_HOST_PTR flags come from the parent; leave out ", Hex{flags & kPlacement});
  return inheritAccess(flags & kKernelAccess, parent.flags() & kKernelAccess, CL_MEM_READ_WRITE, 0) |
         inheritAccess(flags & kHostAccess, parent.flags() & kHostAccess, 0, CL_MEM_HOST_NO_ACCESS) |
         (parent.flags() & kPlacement);
}

void validateSvmFlags(cl_mem_flags flags) {
  if (const cl_mem_flags unknown = flags & ~(kKernelAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS))
    fail(CL_INVALID_VALUE, Hex{unknown}, " is not a flag of an SVM allocation");
  validateMemoryFlags(flags & kKernelAccess);
  if ((flags & CL_MEM_SVM_ATOMICS) && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
    fail(CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER with it");
}

void validateMigrationFlags(cl_mem_migration_flags flags) {
  if (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
    fail(CL_INVALID_VALUE, Hex{flags}, " is not a set of CL_MIGRATE_MEM_OBJECT_* flags");
}

std::vector<cl_mem_properties> checkedMemoryProperties(const cl_mem_properties* properties) {
  if (!properties) return {};
  if (*properties != 0)
    fail(CL_INVALID_PROPERTY, Hex{*properties},
         " is not a property that Weft has for memory; pass NULL or an empty list");
  return {0};
}

}  // namespace weft::api
