// Shared virtual memory: allocations and their commands. kernel.cpp passes the pointers to kernels.
#include "core/svm.hpp"

#include <bit>

#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/pointer_commands.hpp"

namespace weft::api {
namespace {

using FreeFunction = void(CL_CALLBACK*)(cl_command_queue queue, cl_uint count, void** pointers, void* userData);

Ref<Memory> checkedForFreeing(const Context& context, const void* pointer) {
  Ref<Memory> allocation = findSvm(pointer);
  if (!allocation || allocation->data() != pointer || allocation->unified())
    fail(CL_INVALID_VALUE, pointer, " is not a pointer that clSVMAlloc returned, or it has been freed");
  if (&allocation->context() != &context) fail(CL_INVALID_CONTEXT, pointer, " was allocated in another context");
  return allocation;
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return apiCall(nullptr, [&](Call& call) {
    Context& owner = call.reportTo(checked<Context>(context));
    validateSvmFlags(flags);
    if (const cl_ulong limit = owner.firstDevice().maxAllocationBytes(); size == 0 || size > limit)
      fail(CL_INVALID_BUFFER_SIZE, "an allocation cannot have ", size, " bytes; pass 1 to ", limit);
    if (std::popcount(alignment) > 1 || alignment > kMaxAlignment)
      fail(CL_INVALID_VALUE, "the alignment is ", alignment, "; pass 0 or a power of two up to ", kMaxAlignment);
    return allocateSvm(owner, flags, size);
  });
}

void clSVMFree(cl_context context, void* pointer) {
  apiCall([&](Call& call) {
    const Context& owner = call.reportTo(checked<Context>(context));
    if (pointer) freeSvm(*checkedForFreeing(owner, pointer));
  });
}

std::unique_ptr<Command> makeFree(const Context& context, std::span<void* const> pointers) {
  std::vector<Ref<Memory>> allocations;
  for (const void* pointer : pointers)
    if (pointer) allocations.push_back(checkedForFreeing(context, pointer));
  return makeHostTask([allocations = std::move(allocations)] {
    for (const Ref<Memory>& allocation : allocations) freeSvm(*allocation);
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers, FreeFunction function, void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    if (!pointers != (count == 0))
      fail(CL_INVALID_VALUE, "svm_pointers is ", pointers, " and their number is ", count, "; pass both or neither");
    if (!function) return enqueue.submit(CL_COMMAND_SVM_FREE, makeFree(enqueue.context(), {pointers, count}));
    enqueue.submit(CL_COMMAND_SVM_FREE, makeHostTask([=, copy = std::vector(pointers, pointers + count)]() mutable {
                     function(queue, count, copy.data(), userData);
                   }));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_SVM_MEMCPY, makePointerCopy(enqueue, target, source, size), blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t patternSize, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_SVM_MEMFILL, makePointerFill(enqueue, pointer, pattern, patternSize, size));
  });
}

// The host always has the memory, so mapping, unmapping and migrating only take their place in the order.
cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const Strided region = checkedRegion(pointer, size, "svm_ptr");
    if (size == 0) fail(CL_INVALID_VALUE, "a mapping cannot have 0 bytes");
    validateMapFlags(flags);
    enqueue.submit(CL_COMMAND_SVM_MAP, region.owner ? makeMap(region, {size, 1, 1}, flags) : nullptr, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const Ref<Memory> allocation = checkedRegion(pointer, 0, "svm_ptr").owner;
    enqueue.submit(CL_COMMAND_SVM_UNMAP, allocation ? makeUnmap(*allocation, pointer) : nullptr);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    if (count == 0 || !pointers) fail(CL_INVALID_VALUE, "the list of pointers is empty");
    validateMigrationFlags(flags);
    for (cl_uint i = 0; sizes && i < count; ++i)
      if (sizes[i] != 0 && !checkedSvmRange(pointers[i], sizes[i], CL_INVALID_VALUE))
        fail(CL_INVALID_VALUE, "pointer ", i, " is ", pointers[i], ", which is in no allocation of clSVMAlloc");
    enqueue.submit(CL_COMMAND_SVM_MIGRATE_MEM, nullptr);
  });
}

}  // namespace

void addSvmCalls(cl_icd_dispatch& table) {
  table.clSVMAlloc = clSVMAlloc;
  table.clSVMFree = clSVMFree;
  table.clEnqueueSVMFree = clEnqueueSVMFree;
  table.clEnqueueSVMMemcpy = clEnqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = clEnqueueSVMMemFill;
  table.clEnqueueSVMMap = clEnqueueSVMMap;
  table.clEnqueueSVMUnmap = clEnqueueSVMUnmap;
  table.clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem;
}

}  // namespace weft::api
