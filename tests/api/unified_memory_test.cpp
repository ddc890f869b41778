// cl_intel_unified_shared_memory.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <future>

#include "support/session.hpp"

namespace weft::test {
namespace {

class UnifiedMemory : public testing::Test {
 protected:
  template <class Function>
  Function find(const char* name) const {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  template <class Answer>
  Answer ask(const void* pointer, cl_mem_info_intel parameter) const {
    Answer answer{};
    check(getInfo(context, pointer, parameter, sizeof answer, static_cast<void*>(&answer), nullptr));
    return answer;
  }

  Session session;
  cl_context context = session.context();
  cl_int status = CL_SUCCESS;
  clHostMemAllocINTEL_fn hostAlloc = find<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL");
  clDeviceMemAllocINTEL_fn deviceAlloc = find<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL");
  clSharedMemAllocINTEL_fn sharedAlloc = find<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL");
  clMemFreeINTEL_fn release = find<clMemFreeINTEL_fn>("clMemFreeINTEL");
  clMemBlockingFreeINTEL_fn blockingFree = find<clMemBlockingFreeINTEL_fn>("clMemBlockingFreeINTEL");
  clGetMemAllocInfoINTEL_fn getInfo = find<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
  clSetKernelArgMemPointerINTEL_fn setArg = find<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL");
  clEnqueueMemFillINTEL_fn fill = find<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL");
  clEnqueueMemcpyINTEL_fn copy = find<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL");
};

TEST_F(UnifiedMemory, AnswersForAnyPointerIntoAnAllocation) {
  const cl_mem_properties_intel properties[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  auto* bytes = static_cast<char*>(sharedAlloc(context, session.device(), properties, 100, 4096, &status));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % 4096, 0);
  EXPECT_EQ(ask<cl_uint>(bytes + 99, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
  EXPECT_EQ(ask<void*>(bytes + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), bytes);
  EXPECT_EQ(ask<size_t>(bytes, CL_MEM_ALLOC_SIZE_INTEL), 100);
  EXPECT_EQ(ask<cl_device_id>(bytes, CL_MEM_ALLOC_DEVICE_INTEL), session.device());
  EXPECT_EQ(ask<cl_bitfield>(bytes, CL_MEM_ALLOC_FLAGS_INTEL), properties[1]);
  EXPECT_EQ(ask<cl_uint>(bytes + 100, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(release(context, bytes + 1), CL_INVALID_VALUE);
  check(release(context, bytes));
  EXPECT_EQ(ask<size_t>(bytes, CL_MEM_ALLOC_SIZE_INTEL), 0);
  EXPECT_EQ(release(context, bytes), CL_INVALID_VALUE);
}

TEST_F(UnifiedMemory, RefusesBadRequests) {
  const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  const auto statusOf = [&](const void* pointer) { return pointer ? CL_SUCCESS : status; };
  EXPECT_EQ(statusOf(hostAlloc(context, placed, 8, 0, &status)), CL_INVALID_PROPERTY);
  EXPECT_EQ(statusOf(hostAlloc(context, nullptr, 0, 0, &status)), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(statusOf(hostAlloc(context, nullptr, 8, 3, &status)), CL_INVALID_VALUE);
  EXPECT_EQ(statusOf(deviceAlloc(context, nullptr, nullptr, 8, 0, &status)), CL_INVALID_DEVICE);
}

TEST_F(UnifiedMemory, IsFilledComputedAndCopied) {
  auto* numbers = static_cast<int*>(deviceAlloc(context, session.device(), nullptr, 16, 0, &status));
  const int pattern = 7;
  check(fill(session.queue(), numbers, &pattern, sizeof pattern, 16, 0, nullptr, nullptr));
  const auto kernel = Session::kernel(session.build("kernel void k(global int* p) { p[get_global_id(0)] += 1; }"));
  check(setArg(kernel.get(), 0, numbers + 1));
  session.run(kernel, {{2}});
  std::array<int, 5> results{};
  EXPECT_EQ(copy(session.queue(), CL_TRUE, results.data(), numbers, 20, 0, nullptr, nullptr), CL_INVALID_VALUE);
  check(copy(session.queue(), CL_TRUE, results.data(), numbers, 16, 0, nullptr, nullptr));
  EXPECT_THAT(results, testing::ElementsAre(7, 8, 8, 7, 0));
  check(release(context, numbers));
}

TEST_F(UnifiedMemory, TheHostReachesAProgramsVariableByName) {
  using Move = cl_int (*)(cl_command_queue, cl_program, const char*, cl_bool, size_t, size_t, void*, cl_uint,
                          const cl_event*, cl_event*);
  const auto program = session.build("int pair[2]; kernel void k() { pair[0] = 2 * pair[1]; }", "-cl-std=CL3.0");
  int value = 21;
  const auto move = [&](const char* function, const char* name, size_t offset) {
    return find<Move>(function)(session.queue(), program.get(), name, CL_TRUE, sizeof value, offset, &value, 0, nullptr,
                                nullptr);
  };
  check(move("clEnqueueWriteGlobalVariableINTEL", "pair", 4));
  session.run(Session::kernel(program), {{1}});
  check(move("clEnqueueReadGlobalVariableINTEL", "pair", 0));
  EXPECT_EQ(value, 42);
  EXPECT_EQ(move("clEnqueueReadGlobalVariableINTEL", "pair", 5), CL_INVALID_VALUE);
  EXPECT_EQ(move("clEnqueueReadGlobalVariableINTEL", "other", 0), CL_INVALID_ARG_VALUE);
}

TEST_F(UnifiedMemory, ABlockingFreeWaitsOnlyForWhatMayUseTheAllocation) {
  auto* used = static_cast<int*>(hostAlloc(context, nullptr, 4, 0, &status));
  *used = 42;
  int seen = 0;
  const Owned<cl_event> gate(clCreateUserEvent(context, &status));
  cl_event handle = gate.get();
  check(copy(session.queue(), CL_FALSE, &seen, used, 4, 1, &handle, nullptr));
  check(blockingFree(context, hostAlloc(context, nullptr, 4, 0, &status)));
  auto freed = std::async(std::launch::async, [&] { return blockingFree(context, used) == CL_SUCCESS ? seen : -1; });
  EXPECT_EQ(freed.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  check(clSetUserEventStatus(handle, CL_COMPLETE));
  EXPECT_EQ(freed.get(), 42);
}

TEST_F(UnifiedMemory, ABlockingFreeWaitsForKernelsThatFollowStoredPointers) {
  auto* hidden = static_cast<int*>(sharedAlloc(context, nullptr, nullptr, 4, 0, &status));
  auto* result = static_cast<int*>(sharedAlloc(context, nullptr, nullptr, 4, 0, &status));
  *hidden = 42;
  const auto kernel =
      Session::kernel(session.build("kernel void k(ulong at, global int* o) { *o = *(global int*)at; }"));
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel.get(), CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  check(clSetKernelArg(kernel.get(), 0, sizeof hidden, static_cast<const void*>(&hidden)));
  check(setArg(kernel.get(), 1, result));
  const Owned<cl_event> gate(clCreateUserEvent(context, &status));
  cl_event handle = gate.get();
  check(clEnqueueTask(session.queue(), kernel.get(), 1, &handle, nullptr));
  auto freed =
      std::async(std::launch::async, [&] { return blockingFree(context, hidden) == CL_SUCCESS ? *result : -1; });
  EXPECT_EQ(freed.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  check(clSetUserEventStatus(handle, CL_COMPLETE));
  EXPECT_EQ(freed.get(), 42);
  check(release(context, result));
}

}  // namespace
}  // namespace weft::test
