// Entry points that take buffers and images alike.
#include "core/memory.hpp"

#include <span>

#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/query.hpp"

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
    query<cl_bool>(CL_MEM_USES_SVM_POINTER, [](const Memory& m) { return m.isBuffer() && m.svm(); }),
    query<std::vector<cl_mem_properties>>(CL_MEM_PROPERTIES, [](const Memory& m) { return m.properties(); }),
};

cl_int clRetainMemObject(cl_mem memory) { return retainCall<Memory>(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return releaseCall<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kMemoryQueries, call.reportTo(checked<Memory>(memory)), parameter, {size, value, sizeReturned});
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, DestructorCalls<cl_mem>::Function callback, void* userData) {
  return apiCall([&](Call& call) { call.reportTo(checked<Memory>(memory)).destructorCalls().add(callback, userData); });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Memory& mapped = enqueue.use<Memory>(memory);
    mapped.removeMapping(pointer);
    enqueue.submit(CL_COMMAND_UNMAP_MEM_OBJECT, makeUnmap(mapped, pointer));
  });
}

// All devices and the host share one memory, so a migration only takes its place in the order.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    if (count == 0 || !objects) fail(CL_INVALID_VALUE, "the list of memory objects is empty");
    validateMigrationFlags(flags);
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
