// The rules for cl_mem_flags, which buffers and images share.
#pragma once

#include "core/memory.hpp"

namespace weft::api {

// Fails with CL_INVALID_VALUE for unknown or contradictory flags.
void validateMemoryFlags(cl_mem_flags flags);
// The same for a question about images, which may also have CL_MEM_KERNEL_READ_AND_WRITE.
void validateImageQueryFlags(cl_mem_flags flags);
// The flags of a new object with storage of its own. Also fails with CL_INVALID_HOST_PTR.
cl_mem_flags checkedMemoryFlags(cl_mem_flags flags, const void* hostPointer);
// The flags of a view: those given, and the rest from its parent. Fails with CL_INVALID_VALUE if they allow more than
// the parent's, or say where the storage is.
cl_mem_flags inheritedMemoryFlags(cl_mem_flags flags, const Memory& parent);
// The flags of clSVMAlloc. Fails with CL_INVALID_VALUE, as does the next.
void validateSvmFlags(cl_mem_flags flags);
void validateMigrationFlags(cl_mem_migration_flags flags);

// For Memory::setProperties. Fails with CL_INVALID_PROPERTY for any property, as only extensions that Weft lacks have
// some.
std::vector<cl_mem_properties> checkedMemoryProperties(const cl_mem_properties* properties);

}  // namespace weft::api
