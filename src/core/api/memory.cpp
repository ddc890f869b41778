// Entry points that take buffers and images alike.
#include "core/memory.hpp"

#include <span>

#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/query.hpp"
#include "core/observer.hpp"

namespace weft::api {
namespace {

constexpr Query<Memory> kMemoryQueries[] = {
    query<cl_mem_object_type>(CL_MEM_TYPE, [](const Memory& m) { return m.type(); }),
    query<cl_mem_flags>(CL_MEM_FLAGS, [](const Memory& m) { return m.flags(); }),
    query<size_t>(CL_MEM_SIZE, [](const Memory& m) { return m.size(); }),
    query<void*>(CL_MEM_HOST_PTR, [](const Memory& m) { return m.flags() & CL_MEM_USE_HOST_PTR ? m.data() : nullptr; }),
    query<cl_uint>(CL_MEM_MAP_COUNT, [](const Memory& m) { return m.mapCount(); }),
    query<cl_uint>(CL_MEM_REFERENCE_COUNT, [](const Memory& m) { return m.userRefs.load(); }),
    query<cl_context>(CL_MEM_CONTEXT, [](const Memory& m) { return m.context().handle(); }),
    query<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT,
                  [](const Memory& m) { return m.parent() ? m.parent()->handle() : nullptr; }),
    query<size_t>(CL_MEM_OFFSET, [](const Memory& m) { return m.offset(); }),
};

cl_int clRetainMemObject(cl_mem memory) { return retainCall<Memory>(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return releaseCall<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kMemoryQueries, call.reportTo(checked<Memory>(memory)), parameter, {size, value, sizeReturned});
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, Memory::Destructor callback, void* userData) {
  return apiCall([&](Call& call) {
    Memory& memory = call.reportTo(checked<Memory>(handle));
    if (!callback) fail(CL_INVALID_VALUE, "pfn_notify is NULL");
    memory.addDestructor(callback, userData);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Memory& mapped = enqueue.use<Memory>(memory);
    mapped.removeMapping(pointer);
    std::unique_ptr<Command> unmap = makeHostTask([keptAlive = Ref<Memory>(&mapped)] {});
    notify(&Observer::wrapUnmap, unmap, mapped, pointer);
    enqueue.submit(CL_COMMAND_UNMAP_MEM_OBJECT, std::move(unmap));
  });
}

// All devices and the host share one memory, so a migration only takes its place in the order.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    if (count == 0 || !objects) fail(CL_INVALID_VALUE, "the list of memory objects is empty");
    if (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
      fail(CL_INVALID_VALUE, Hex{flags}, " is not a set of CL_MIGRATE_MEM_OBJECT_* flags");
    for (cl_mem memory : std::span(objects, count)) enqueue.use<Memory>(memory);
    enqueue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, nullptr);
  });
}

}  // namespace

void addMemoryCalls(cl_icd_dispatch& table) {
  table.clRetainMemObject = clRetainMemObject;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects;
}

}  // namespace weft::api
