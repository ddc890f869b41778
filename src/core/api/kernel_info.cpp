// Questions about kernels, their arguments, their groups and their sub-groups.
#include <algorithm>
#include <cstring>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/query.hpp"
#include "core/kernel.hpp"
#include "support/saturating.hpp"

namespace weft::api {
namespace {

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
    // No machine code exists before a launch, so only the kernel's own variables can be counted.
    query<cl_ulong>(CL_KERNEL_SPILL_MEM_SIZE_INTEL,
                    [](const KernelOnDevice& k) { return k.kernel.info().privateBytes; }),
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

struct SubGroupQuestion {
  const KernelInfo& info;
  const KernelCode& code;
  size_t inputBytes;
  const void* input;

  // The input is from one to `most` numbers.
  size_t productOfInput(size_t most) const {
    if (!input || inputBytes == 0 || inputBytes % sizeof(size_t) != 0 || inputBytes > most * sizeof(size_t))
      fail(CL_INVALID_VALUE, "input_value is ", input, " and has ", inputBytes, " bytes; pass ",
           most == 1 ? "one size_t" : "a local size of one to three size_t");
    Size3 numbers{1, 1, 1};
    std::memcpy(numbers.data(), input, inputBytes);
    return saturatingMultiply(saturatingMultiply(numbers[0], numbers[1]), numbers[2]);
  }

  size_t subGroupsOf(size_t workItems) const {
    return workItems / code.subGroupSize() + (workItems % code.subGroupSize() != 0);
  }
};

size_t maxSubGroupSize(const SubGroupQuestion& question) {
  question.productOfInput(3);  // the answer is the same for every valid input
  return question.code.subGroupSize();
}

size_t maxSubGroups(const SubGroupQuestion& question) {
  const Size3& required = question.info.requiredGroupSize;
  return question.subGroupsOf(required[0] != 0 ? required[0] * required[1] * required[2]
                                               : question.code.maxGroupSize());
}

// The room for the answer says how many dimensions it has.
void replyWithLocalSize(const SubGroupQuestion& question, const Reply& reply) {
  Size3 local{saturatingMultiply(question.productOfInput(1), question.code.subGroupSize()), 1, 1};
  const Size3& required = question.info.requiredGroupSize;
  if (local[0] == 0 || local[0] > question.code.maxGroupSize() || (required[0] != 0 && local != required)) local = {};
  const size_t dimensions = reply.capacity == 0 ? 3 : std::clamp<size_t>(reply.capacity / sizeof(size_t), 1, 3);
  reply.writeBytes(local.data(), dimensions * sizeof(size_t));
}

constexpr Query<SubGroupQuestion> kSubGroupQueries[] = {
    query<size_t>(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                  [](const SubGroupQuestion& q) { return maxSubGroupSize(q); }),
    query<size_t>(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                  [](const SubGroupQuestion& q) { return q.subGroupsOf(q.productOfInput(3)); }),
    {CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, replyWithLocalSize},
    query<size_t>(CL_KERNEL_MAX_NUM_SUB_GROUPS, [](const SubGroupQuestion& q) { return maxSubGroups(q); }),
    query<size_t>(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, [](const SubGroupQuestion& q) { return q.info.requiredSubGroups; }),
    query<size_t>(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
                  [](const SubGroupQuestion& q) { return q.info.requiredSubGroupSize; }),
};

}  // namespace

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info parameter,
                               size_t inputBytes, const void* input, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    const Kernel& kernel = call.reportTo(checked<Kernel>(handle));
    const KernelCode& code = kernel.codeFor(deviceOrOnly(device, kernel.program()), CL_INVALID_DEVICE);
    answer(kSubGroupQueries, {kernel.info(), code, inputBytes, input}, parameter, {size, value, sizeReturned});
  });
}

void addKernelInfoCalls(cl_icd_dispatch& table) {
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clGetKernelSubGroupInfo = clGetKernelSubGroupInfo;
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
}

}  // namespace weft::api
