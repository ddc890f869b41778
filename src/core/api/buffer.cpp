// Making buffers. buffer_transfer.cpp has their commands.
#include "core/buffer.hpp"

#include "abi/device_limits.hpp"
#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/memory_flags.hpp"
#include "core/settings.hpp"
#include "core/svm.hpp"

namespace weft::api {
namespace {

Ref<Buffer> createBuffer(Context& owner, cl_mem_flags flags, size_t size, void* hostPointer) {
  flags = checkedMemoryFlags(flags, hostPointer);
  if (const cl_ulong limit = owner.firstDevice().maxAllocationBytes(); size == 0 || size > limit)
    fail(CL_INVALID_BUFFER_SIZE, "a buffer cannot have ", size, " bytes; pass 1 to ", limit);
  if (hostPointer) checkedSvmRange(hostPointer, size, CL_INVALID_BUFFER_SIZE);
  return makeRef<Buffer>(owner, flags, size, hostPointer);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_mem {
    return createBuffer(call.reportTo(checked<Context>(context)), flags, size, hostPointer).detach();
  });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_mem {
    Context& owner = call.reportTo(checked<Context>(context));
    std::vector<cl_mem_properties> kept = checkedMemoryProperties(properties);
    Ref<Buffer> buffer = createBuffer(owner, flags, size, hostPointer);
    buffer->setProperties(std::move(kept));
    return buffer.detach();
  });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_mem {
    Buffer& parent = call.reportTo(checked<Buffer>(buffer));
    if (parent.parent()) fail(CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers; use its parent");
    flags = inheritedMemoryFlags(flags, parent);
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !info)
      fail(CL_INVALID_VALUE, "pass CL_BUFFER_CREATE_TYPE_REGION and a cl_buffer_region, not ", Hex{type}, " and ",
           info);
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    parent.requireRange(region.origin, region.size);
    if (region.size == 0) fail(CL_INVALID_BUFFER_SIZE, "a sub-buffer cannot have 0 bytes");
    if (const size_t alignment = settings().limits.subBufferAlignment; region.origin % alignment != 0)
      fail(CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin ", region.origin, " is not a multiple of ", alignment);
    return makeRef<Buffer>(parent, flags, region.origin, region.size).detach();
  });
}

}  // namespace

void addBufferCalls(cl_icd_dispatch& table) {
  table.clCreateBuffer = clCreateBuffer;
  table.clCreateBufferWithProperties = clCreateBufferWithProperties;
  table.clCreateSubBuffer = clCreateSubBuffer;
}

}  // namespace weft::api
