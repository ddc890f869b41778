#include "core/kernel.hpp"

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/query.hpp"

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
    for (size_t i = 0; handles && i < kernels.size(); ++i) handles[i] = kernels[i].detach();
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainCall<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseCall<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return apiCall([&](Call& call) { call.reportTo(checked<Kernel>(kernel)).setArg(index, size, value); });
}

constexpr Query<Kernel> kKernelQueries[] = {
    query<std::string>(CL_KERNEL_FUNCTION_NAME, [](const Kernel& k) { return k.info().name; }),
    query<cl_uint>(CL_KERNEL_NUM_ARGS, [](const Kernel& k) { return k.info().args.size(); }),
    query<cl_uint>(CL_KERNEL_REFERENCE_COUNT, [](const Kernel& k) { return k.userRefs.load(); }),
    query<cl_context>(CL_KERNEL_CONTEXT, [](const Kernel& k) { return k.context().handle(); }),
    query<cl_program>(CL_KERNEL_PROGRAM, [](const Kernel& k) { return k.program().handle(); }),
    query<std::string>(CL_KERNEL_ATTRIBUTES, [](const Kernel& k) { return k.info().attributes; }),
};

constexpr Query<ArgInfo> kArgQueries[] = {
    query<cl_kernel_arg_address_qualifier>(CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                           [](const ArgInfo& a) { return a.addressQualifier; }),
    query<cl_kernel_arg_access_qualifier>(CL_KERNEL_ARG_ACCESS_QUALIFIER,
                                          [](const ArgInfo& a) { return a.accessQualifier; }),
    query<std::string>(CL_KERNEL_ARG_TYPE_NAME, [](const ArgInfo& a) { return a.typeName; }),
    query<cl_kernel_arg_type_qualifier>(CL_KERNEL_ARG_TYPE_QUALIFIER, [](const ArgInfo& a) { return a.typeQualifier; }),
    query<std::string>(CL_KERNEL_ARG_NAME, [](const ArgInfo& a) { return a.name; }),
};

struct KernelOnDevice {
  const Kernel& kernel;
  const KernelCode& code;
};

constexpr Query<KernelOnDevice> kWorkGroupQueries[] = {
    query<size_t>(CL_KERNEL_WORK_GROUP_SIZE, [](const KernelOnDevice& k) { return k.code.maxGroupSize(); }),
    query<Size3>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                 [](const KernelOnDevice& k) { return k.kernel.info().requiredGroupSize; }),
    query<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE, [](const KernelOnDevice& k) { return k.kernel.localBytes(); }),
    query<size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                  [](const KernelOnDevice& k) { return k.code.preferredGroupMultiple(); }),
    query<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE, [](const KernelOnDevice& k) { return k.kernel.info().privateBytes; }),
};

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kKernelQueries, call.reportTo(checked<Kernel>(kernel)), parameter, {size, value, sizeReturned});
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info parameter, size_t size, void* value,
                          size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    const Kernel& kernel = call.reportTo(checked<Kernel>(handle));
    const ArgInfo& arg = kernel.arg(index);
    if (!kernel.offersArgInfo())
      fail(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
    answer(kArgQueries, arg, parameter, {size, value, sizeReturned});
  });
}

const Device& deviceOrOnly(cl_device_id device, const Program& program) {
  if (device) return checked<Device>(device);
  if (program.devices().size() != 1)
    fail(CL_INVALID_DEVICE, "the kernel has ", program.devices().size(), " devices; name one");
  return *program.devices().front();
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info parameter, size_t size,
                                void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    const Kernel& kernel = call.reportTo(checked<Kernel>(handle));
    const KernelCode& code = kernel.codeFor(deviceOrOnly(device, kernel.program()), CL_INVALID_DEVICE);
    answer(kWorkGroupQueries, {kernel, code}, parameter, {size, value, sizeReturned});
  });
}

NDRange checkedRange(cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local) {
  if (dimensions < 1 || dimensions > 3) fail(CL_INVALID_WORK_DIMENSION, "work_dim is ", dimensions, ", not 1, 2 or 3");
  if (!global) fail(CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL");
  NDRange range{.dimensions = dimensions};
  if (local) range.localSize = {1, 1, 1};
  size_t items = 1;
  for (cl_uint d = 0; d < dimensions; ++d) {
    if (global[d] == 0) fail(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is 0 in dimension ", d);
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

void addKernelCalls(cl_icd_dispatch& table) {
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clSetKernelArg = clSetKernelArg;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
}

}  // namespace weft::api
