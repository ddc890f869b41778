// cl_intel_unified_shared_memory. Its allocations are those of SVM, with traits of their own.
#include <bit>

#include "core/api/dispatch.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/pointer_commands.hpp"
#include "core/api/query.hpp"
#include "core/kernel.hpp"
#include "core/svm.hpp"

namespace weft::api {
namespace {

// The extension asks for 128 bytes. Programs for GPUs ask for pages, and get them there.
constexpr cl_uint kMaxUnifiedAlignment = 2 << 20;
constexpr cl_bitfield kPlacements =
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

cl_bitfield checkedFlags(const cl_mem_properties_intel* properties, cl_uint type) {
  if (!properties || properties[0] == 0) return 0;
  if (properties[0] != CL_MEM_ALLOC_FLAGS_INTEL || properties[2] != 0)
    fail(CL_INVALID_PROPERTY, "the only property is CL_MEM_ALLOC_FLAGS_INTEL, given once");
  const cl_bitfield flags = properties[1];
  const cl_bitfield allowed = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (type == CL_MEM_TYPE_SHARED_INTEL ? kPlacements : 0);
  if ((flags & ~allowed) != 0 || (flags & kPlacements) == kPlacements)
    fail(CL_INVALID_PROPERTY, "the allocation flags ", Hex{flags},
         " are not valid; only a shared allocation may have a placement, and only one");
  return flags;
}

void* allocate(Context& context, cl_uint type, Device* device, const cl_mem_properties_intel* properties, size_t size,
               cl_uint alignment) {
  auto traits = std::make_unique<UnifiedTraits>();
  traits->type = type;
  traits->flags = checkedFlags(properties, type);
  traits->device = device;
  traits->alignment = alignment;
  if (std::popcount(alignment) > 1 || alignment > kMaxUnifiedAlignment)
    fail(CL_INVALID_VALUE, "the alignment is ", alignment, "; pass 0 or a power of two up to ", kMaxUnifiedAlignment);
  if (const cl_ulong limit = context.firstDevice().maxAllocationBytes(); size == 0 || size > limit)
    fail(CL_INVALID_BUFFER_SIZE, "an allocation cannot have ", size, " bytes; pass 1 to ", limit);
  const cl_mem_flags sharing = type == CL_MEM_TYPE_DEVICE_INTEL ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
  return allocateSvm(context, CL_MEM_READ_WRITE | sharing, size, std::move(traits));
}

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                          cl_int* status) {
  return apiCall(status, [&](Call& call) {
    return allocate(call.reportTo(checked<Context>(context)), CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size,
                    alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = call.reportTo(checked<Context>(context));
    return allocate(owner, CL_MEM_TYPE_DEVICE_INTEL, &owner.checkedDevice(device), properties, size, alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = call.reportTo(checked<Context>(context));
    return allocate(owner, CL_MEM_TYPE_SHARED_INTEL, device ? &owner.checkedDevice(device) : nullptr, properties, size,
                    alignment);
  });
}

// Null unless the pointer is within a unified allocation of the context.
Ref<Memory> findUnified(const Context& context, const void* pointer) {
  const Ref<Memory> allocation = findSvm(pointer, 1);
  return allocation && allocation->unified() && &allocation->context() == &context ? allocation : nullptr;
}

Ref<Memory> checkedForFreeing(const Context& context, const void* pointer) {
  Ref<Memory> allocation = findUnified(context, pointer);
  if (!allocation || allocation->data() != pointer)
    fail(CL_INVALID_VALUE, pointer, " is not the start of a USM allocation of this context, or it has been freed");
  return allocation;
}

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return apiCall([&](Call& call) {
    const Context& owner = call.reportTo(checked<Context>(context));
    if (pointer) freeSvm(*checkedForFreeing(owner, pointer));
  });
}

cl_int clMemBlockingFreeINTEL(cl_context context, void* pointer) {
  return apiCall([&](Call& call) {
    Context& owner = call.reportTo(checked<Context>(context));
    if (!pointer) return;
    const Ref<Memory> allocation = checkedForFreeing(owner, pointer);
    allocation->unified()->uses.awaitEarlier();
    owner.indirectUses().awaitEarlier();
    freeSvm(*allocation);
  });
}

// All zeros for a pointer into no allocation.
struct Answers {
  cl_uint type = CL_MEM_TYPE_UNKNOWN_INTEL;
  void* base = nullptr;
  size_t size = 0;
  cl_device_id device = nullptr;
  cl_bitfield flags = 0;
};

constexpr Query<Answers> kAllocationQueries[] = {
    query<cl_unified_shared_memory_type_intel>(CL_MEM_ALLOC_TYPE_INTEL, [](const Answers& a) { return a.type; }),
    query<void*>(CL_MEM_ALLOC_BASE_PTR_INTEL, [](const Answers& a) { return a.base; }),
    query<size_t>(CL_MEM_ALLOC_SIZE_INTEL, [](const Answers& a) { return a.size; }),
    query<cl_device_id>(CL_MEM_ALLOC_DEVICE_INTEL, [](const Answers& a) { return a.device; }),
    query<cl_mem_alloc_flags_intel>(CL_MEM_ALLOC_FLAGS_INTEL, [](const Answers& a) { return a.flags; }),
};

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel parameter, size_t size,
                              void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    Answers answers;
    if (const Ref<Memory> allocation = findUnified(call.reportTo(checked<Context>(context)), pointer)) {
      const UnifiedTraits& traits = *allocation->unified();
      answers = {traits.type, allocation->data(), allocation->size(), traits.device ? traits.device->handle() : nullptr,
                 traits.flags};
    }
    answer(kAllocationQueries, answers, parameter, {size, value, sizeReturned});
  });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  return apiCall([&](Call& call) { call.reportTo(checked<Kernel>(kernel)).setSvmArg(index, pointer); });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* pointer, const void* pattern, size_t patternSize,
                             size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_MEMFILL_INTEL, makePointerFill(enqueue, pointer, pattern, patternSize, size));
  });
}

// The extension has deprecated this one, and Khronos' header still declares it.
cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* pointer, cl_int value, size_t size, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return api::clEnqueueMemFillINTEL(queue, pointer, &byte, 1, size, waitCount, waitList, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t size,
                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_MEMCPY_INTEL, makePointerCopy(enqueue, target, source, size), blocking);
  });
}

// The host always has the memory, so these two only take their place in the order.
cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t size, cl_mem_migration_flags flags,
                                cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    validateMigrationFlags(flags);
    checkedRegion(pointer, size, "ptr");
    enqueue.submit(CL_COMMAND_MIGRATEMEM_INTEL, nullptr);
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t size, cl_mem_advice_intel /*advice*/,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    checkedRegion(pointer, size, "ptr");
    enqueue.submit(CL_COMMAND_MEMADVISE_INTEL, nullptr);
  });
}

}  // namespace

void* unifiedMemoryFunction(std::string_view name) {
  const NamedFunction functions[] = {
      {"clHostMemAllocINTEL", reinterpret_cast<void*>(clHostMemAllocINTEL)},
      {"clDeviceMemAllocINTEL", reinterpret_cast<void*>(clDeviceMemAllocINTEL)},
      {"clSharedMemAllocINTEL", reinterpret_cast<void*>(clSharedMemAllocINTEL)},
      {"clMemFreeINTEL", reinterpret_cast<void*>(clMemFreeINTEL)},
      {"clMemBlockingFreeINTEL", reinterpret_cast<void*>(clMemBlockingFreeINTEL)},
      {"clGetMemAllocInfoINTEL", reinterpret_cast<void*>(clGetMemAllocInfoINTEL)},
      {"clSetKernelArgMemPointerINTEL", reinterpret_cast<void*>(clSetKernelArgMemPointerINTEL)},
      {"clEnqueueMemFillINTEL", reinterpret_cast<void*>(clEnqueueMemFillINTEL)},
      {"clEnqueueMemsetINTEL", reinterpret_cast<void*>(clEnqueueMemsetINTEL)},
      {"clEnqueueMemcpyINTEL", reinterpret_cast<void*>(clEnqueueMemcpyINTEL)},
      {"clEnqueueMigrateMemINTEL", reinterpret_cast<void*>(clEnqueueMigrateMemINTEL)},
      {"clEnqueueMemAdviseINTEL", reinterpret_cast<void*>(clEnqueueMemAdviseINTEL)},
      {"clEnqueueReadGlobalVariableINTEL", reinterpret_cast<void*>(clEnqueueReadGlobalVariableINTEL)},
      {"clEnqueueWriteGlobalVariableINTEL", reinterpret_cast<void*>(clEnqueueWriteGlobalVariableINTEL)},
  };
  return findFunction(functions, name);
}

}  // namespace weft::api
