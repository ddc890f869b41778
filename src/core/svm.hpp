// The allocations of clSVMAlloc and of unified shared memory, by address. Each is a buffer, so commands and tools treat
// it as they do any other. All other memory of the process is shared with kernels too, and is called system memory.
// Any thread may call these.
#pragma once

#include <vector>

#include "core/command.hpp"
#include "core/memory.hpp"

namespace weft {

// It keeps its context alive. Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
void* allocateSvm(Context& context, cl_mem_flags flags, size_t bytes, std::unique_ptr<UnifiedTraits> unified = nullptr);
// The memory goes once no command or buffer uses it. A second call does nothing.
void freeSvm(const Memory& allocation);

// The allocation that holds the whole range, or null. A pointer just past the end still belongs to it.
Ref<Memory> findSvm(const void* start, size_t bytes = 0);
// In the order of their addresses.
std::vector<Ref<Memory>> allSvm();

// So that a blocking free of the memory, if it is a unified allocation, waits for the command.
void noteUse(Command& command, const Memory* memory);

// Fails with `error` if the range starts in an allocation and runs past its end. Returns it, or null for system memory.
Ref<Memory> checkedSvmRange(const void* start, size_t bytes, cl_int error);

}  // namespace weft
