// Making kernels, setting their arguments and launching them. kernel_info.cpp has their queries.
#include "core/kernel.hpp"

#include <algorithm>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/version_gate.hpp"

namespace weft::api {
namespace {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_kernel {
    Program& program = call.reportTo(checked<Program>(handle));
    const std::vector<DeviceBuild> builds = program.runnableBuilds();
    if (!name) fail(CL_INVALID_VALUE, "kernel_name is NULL");
    return makeRef<Kernel>(program, builds, name).detach();
  });
}

// Leaves out the kernels that differ from one device to another.
std::vector<Ref<Kernel>> makeAllKernels(Program& program) {
  const std::vector<DeviceBuild> builds = program.runnableBuilds();
  std::vector<Ref<Kernel>> kernels;
  for (const KernelInfo& info : builds.front().code->kernels()) {
    try {
      kernels.push_back(makeRef<Kernel>(program, builds, info.name));
    } catch (const Error& error) {
      if (error.code() != CL_INVALID_KERNEL_DEFINITION) throw;
    }
  }
  return kernels;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* handles, cl_uint* countReturned) {
  return apiCall([&](Call& call) {
    std::vector<Ref<Kernel>> kernels = makeAllKernels(call.reportTo(checked<Program>(program)));
    if (handles && capacity < kernels.size())
      fail(CL_INVALID_VALUE, "the program has ", kernels.size(), " kernels, and the array has room for ", capacity);
    if (countReturned) *countReturned = kernels.size();
    for (size_t i = 0; handles && i < kernels.size(); ++i) {
      handles[i] = kernels[i].detach();
      noteHandedOver(*handles[i], "clCreateKernelsInProgram");
    }
  });
}

cl_kernel clCloneKernel(cl_kernel original, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_kernel {
    return makeRef<Kernel>(&call.reportTo(checked<Kernel>(original))).detach();
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainCall<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseCall<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return apiCall([&](Call& call) { call.reportTo(checked<Kernel>(kernel)).setArg(index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return apiCall([&](Call& call) { call.reportTo(checked<Kernel>(kernel)).setSvmArg(index, pointer); });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info parameter, size_t size, const void* value) {
  return apiCall([&](Call& call) {
    Kernel& kernel = call.reportTo(checked<Kernel>(handle));
    if (!value && size != 0) fail(CL_INVALID_VALUE, "param_value is NULL, but its size is ", size);
    const auto truth = [&] {
      if (size != sizeof(cl_bool)) fail(CL_INVALID_VALUE, "the value is a cl_bool of 4 bytes, not ", size);
      return *static_cast<const cl_bool*>(value) != CL_FALSE;
    };
    switch (parameter) {
      case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        if (size % sizeof(void*) != 0) fail(CL_INVALID_VALUE, size, " bytes are not a whole number of pointers");
        return kernel.setIndirectPointers({static_cast<const void* const*>(value), size / sizeof(void*)},
                                          parameter == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL);
      case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM: return kernel.setReachesSystemMemory(truth());
      case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
      case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return kernel.setReachesUnifiedMemory(parameter - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, truth());
      default: fail(CL_INVALID_VALUE, Hex{parameter}, " is no CL_KERNEL_EXEC_INFO_* that the device has");
    }
  });
}

bool hasZero(const size_t* sizes, cl_uint dimensions) {
  return std::find(sizes, sizes + dimensions, 0) != sizes + dimensions;
}

// An application that derives its local size from an empty array may pass 0 for that too.
NDRange emptyRange(cl_uint dimensions, const size_t* local) {
  requireVersionOf(kEmptyRanges, CL_INVALID_GLOBAL_WORK_SIZE);
  NDRange range{.dimensions = dimensions, .globalSize = {}};
  if (!local || hasZero(local, dimensions)) return range;
  range.localSize = {1, 1, 1};
  std::copy_n(local, dimensions, range.localSize.begin());
  return range;
}

NDRange checkedRange(cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local) {
  if (dimensions < 1 || dimensions > 3) fail(CL_INVALID_WORK_DIMENSION, "work_dim is ", dimensions, ", not 1, 2 or 3");
  if (!global || hasZero(global, dimensions)) return emptyRange(dimensions, local);
  NDRange range{.dimensions = dimensions};
  if (local) range.localSize = {1, 1, 1};
  size_t items = 1;
  for (cl_uint d = 0; d < dimensions; ++d) {
    if (__builtin_mul_overflow(items, global[d], &items))
      fail(CL_INVALID_GLOBAL_WORK_SIZE, "the range has more work-items than a size_t can count");
    if (offset && offset[d] > SIZE_MAX - global[d])
      fail(CL_INVALID_GLOBAL_OFFSET, "the offset ", offset[d], " plus the size ", global[d], " overflows a size_t");
    if (local && local[d] == 0) fail(CL_INVALID_WORK_GROUP_SIZE, "the local size is 0 in dimension ", d);
    range.globalSize[d] = global[d];
    if (offset) range.globalOffset[d] = offset[d];
    if (local) range.localSize[d] = local[d];
  }
  return range;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const Kernel& kernel = enqueue.use<Kernel>(handle);
    const NDRange range = checkedRange(dimensions, offset, global, local);
    enqueue.submit(CL_COMMAND_NDRANGE_KERNEL, kernel.makeLaunch(enqueue.device(), range));
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel handle, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const Kernel& kernel = enqueue.use<Kernel>(handle);
    enqueue.submit(CL_COMMAND_TASK, kernel.makeLaunch(enqueue.device(), {.localSize = {1, 1, 1}}));
  });
}

}  // namespace

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* suggested) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, 0, nullptr, nullptr);
    const Kernel& kernel = enqueue.use<Kernel>(handle);
    const NDRange range = checkedRange(dimensions, offset, global, nullptr);
    if (range.globalSize[0] == 0)
      fail(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is NULL or has a 0, so the range has no groups");
    if (!suggested) fail(CL_INVALID_VALUE, "suggested_local_work_size is NULL");
    std::copy_n(kernel.groupSizeFor(enqueue.device(), range).begin(), dimensions, suggested);
  });
}

void addKernelCalls(cl_icd_dispatch& table) {
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clSetKernelArg = clSetKernelArg;
  table.clSetKernelArgSVMPointer = clSetKernelArgSVMPointer;
  table.clSetKernelExecInfo = clSetKernelExecInfo;
  table.clCloneKernel = clCloneKernel;
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
}

}  // namespace weft::api
