// What OpenCL 2.0 to 3.0 added to the host's side, but for shared virtual memory.
#include <array>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

using List = std::vector<cl_properties>;
using LaterCalls = ApiTest;

TEST_F(LaterCalls, ObjectsKeepTheirPropertyLists) {
  const List timed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const auto made = create(clCreateCommandQueueWithProperties, context(), device(), timed.data());
  EXPECT_EQ(listOf<cl_properties>(clGetCommandQueueInfo, made.get(), CL_QUEUE_PROPERTIES_ARRAY), timed);
  EXPECT_EQ(listOf<cl_properties>(clGetCommandQueueInfo, queue(), CL_QUEUE_PROPERTIES_ARRAY), List());
  const List onDevice{CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_EQ(refusalOf(clCreateCommandQueueWithProperties, context(), device(), onDevice.data()),
            CL_INVALID_QUEUE_PROPERTIES);

  const List empty{0};
  const auto memory = create(clCreateBufferWithProperties, context(), empty.data(), 0, 4, nullptr);
  EXPECT_EQ(listOf<cl_properties>(clGetMemObjectInfo, memory.get(), CL_MEM_PROPERTIES), empty);
  EXPECT_EQ(refusalOf(clCreateBufferWithProperties, context(), timed.data(), 0, 4, nullptr), CL_INVALID_PROPERTY);

  const List plain{CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const auto sampler = create(clCreateSamplerWithProperties, context(), plain.data());
  EXPECT_EQ(listOf<cl_properties>(clGetSamplerInfo, sampler.get(), CL_SAMPLER_PROPERTIES), plain);
}

TEST_F(LaterCalls, AContextCallsBackNewestFirstOnceNothingUsesIt) {
  cl_device_id only = device();
  auto owner = create(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
  std::string heard;
  check(clSetContextDestructorCallback(
      owner.get(), [](cl_context, void* out) { *static_cast<std::string*>(out) += 'a'; }, &heard));
  check(clSetContextDestructorCallback(
      owner.get(), [](cl_context, void* out) { *static_cast<std::string*>(out) += 'b'; }, &heard));
  auto memory = create(clCreateBuffer, owner.get(), 0, 4, nullptr);
  owner.reset();
  EXPECT_EQ(heard, "");
  memory.reset();
  EXPECT_EQ(heard, "ba");
}

TEST_F(LaterCalls, AnEmptyLaunchWaitsAndIsTimedOnTheHostsClock) {
  const auto timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  const auto k = kernel(build("kernel void k(global int* p) { *p = 1; }"));
  check(clSetKernelArgSVMPointer(k.get(), 0, nullptr));
  const auto gate = userEvent();
  cl_event awaited = gate.get();
  cl_event handle = nullptr;
  check(clEnqueueNDRangeKernel(timed.get(), k.get(), 2, nullptr, nullptr, nullptr, 1, &awaited, &handle));
  const Owned<cl_event> launch(handle);
  EXPECT_GT(statusOf(launch), CL_RUNNING);
  std::array<cl_ulong, 3> times{};
  check(clGetDeviceAndHostTimer(device(), &times[0], &times[1]));
  check(clSetUserEventStatus(awaited, CL_COMPLETE));
  check(waitFor(launch));
  check(clGetHostTimer(device(), &times[2]));
  const auto complete = info<cl_ulong>(clGetEventProfilingInfo, handle, CL_PROFILING_COMMAND_COMPLETE);
  EXPECT_TRUE(times[0] <= complete && complete <= times[2]);
}

TEST_F(LaterCalls, ACloneHasItsOwnArguments) {
  const auto original = kernel(build("kernel void k(global int* p, int value) { p[value] = value; }"));
  std::array<cl_int, 3> out{};
  const std::array<cl_int, 2> values{1, 2};
  check(clSetKernelArgSVMPointer(original.get(), 0, out.data()));
  check(clSetKernelArg(original.get(), 1, sizeof(cl_int), &values[0]));
  const auto clone = create(clCloneKernel, original.get());
  check(clSetKernelArg(original.get(), 1, sizeof(cl_int), &values[1]));
  run(clone, {{1}});
  EXPECT_EQ(out, (std::array{0, 1, 0}));
}

TEST_F(LaterCalls, TheSuggestedLocalSizeIsTheLaunchs) {
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  const auto k =
      kernel(build("kernel void k(global ulong* p) { p[0] = get_local_size(0); p[1] = get_local_size(1); }"));
  std::array<size_t, 2> seen{};
  std::array<size_t, 2> suggested{};
  const std::vector<size_t> global{48, 35};
  EXPECT_EQ(suggest(queue(), k.get(), 2, nullptr, global.data(), suggested.data()), CL_INVALID_KERNEL_ARGS);
  check(clSetKernelArgSVMPointer(k.get(), 0, seen.data()));
  check(suggest(queue(), k.get(), 2, nullptr, global.data(), suggested.data()));
  run(k, {global});
  EXPECT_EQ(suggested, seen);
  EXPECT_EQ(suggest(queue(), k.get(), 2, nullptr, nullptr, suggested.data()), CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST_F(LaterCalls, SubGroupsHaveOneSize) {
  const auto k = kernel(build("kernel void k() {}"));
  const auto ask = [&](cl_uint parameter, std::vector<size_t> input, size_t outputs = 1) {
    std::vector<size_t> answer(outputs);
    check(clGetKernelSubGroupInfo(k.get(), nullptr, parameter, input.size() * sizeof(size_t), input.data(),
                                  outputs * sizeof(size_t), answer.data(), nullptr));
    return answer;
  };
  const size_t size = ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, {3})[0];
  EXPECT_GE(size, 8u);
  EXPECT_EQ(ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {size + 1, 3})[0], 4u);
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {5}, 2), (std::vector<size_t>{5 * size, 1}));
  const size_t most = ask(CL_KERNEL_MAX_NUM_SUB_GROUPS, {})[0];
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {most + 1}, 3), std::vector<size_t>(3));
  EXPECT_ANY_THROW(ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {1, 1, 1, 1}));
}

}  // namespace
}  // namespace weft::test
