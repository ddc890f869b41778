// Shared virtual memory.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

constexpr cl_mem_flags kFine = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;

class Svm : public ApiTest {
 protected:
  ~Svm() override {
    for (void* allocation : allocations_) clSVMFree(context(), allocation);
  }

  cl_int* ints(size_t count, cl_mem_flags flags = kFine) {
    return static_cast<cl_int*>(allocations_.emplace_back(clSVMAlloc(context(), flags, count * sizeof(cl_int), 0)));
  }

  Owned<cl_kernel> bound(const std::string& source, const std::vector<const void*>& pointers) const {
    Owned<cl_kernel> k = kernel(build(source, "-cl-std=CL3.0"));
    for (cl_uint index = 0; index < pointers.size(); ++index)
      check(clSetKernelArgSVMPointer(k.get(), index, pointers[index]));
    return k;
  }

  void start(const Owned<cl_kernel>& k, size_t items) const {
    check(clEnqueueNDRangeKernel(queue(), k.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    check(clFlush(queue()));
  }

  // The last `count` of the ints before a page that cannot be read.
  static cl_int* beforeGuardPage(size_t count) {
    const size_t page = getpagesize();
    auto* pages =
        static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + page, page, PROT_NONE);
    return reinterpret_cast<cl_int*>(pages + page) - count;
  }

 private:
  std::vector<void*> allocations_;
};

TEST_F(Svm, RefusesMisuse) {
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 64, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_ALLOC_HOST_PTR, 64, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, 64, 24), nullptr);
  cl_int* data = ints(8);
  void* inner = data + 1;
  EXPECT_EQ(clEnqueueSVMMemcpy(queue(), CL_TRUE, data, inner, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemFill(queue(), inner, data, 4, 32, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemFill(queue(), inner, data, 8, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMFree(queue(), 1, &inner, nullptr, nullptr, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusalOf(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 32, inner), CL_INVALID_BUFFER_SIZE);

  void* brief = clSVMAlloc(context(), 0, 4, 0);
  const auto k = bound("kernel void k(global int* p, long n) {}", {brief});
  EXPECT_EQ(clSetKernelArgSVMPointer(k.get(), 1, data), CL_INVALID_ARG_VALUE);
  check(clSetKernelArg(k.get(), 1, sizeof(cl_long), data));
  check(clEnqueueTask(queue(), k.get(), 0, nullptr, nullptr));
  check(clEnqueueSVMFree(queue(), 1, &brief, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(clEnqueueTask(queue(), k.get(), 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Svm, CommandsAndBuffersShareAnAllocation) {
  cl_int* data = ints(4, 0);
  const cl_int seven = 7;
  const auto over = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 12, data + 1);
  EXPECT_TRUE(info<cl_bool>(clGetMemObjectInfo, over.get(), CL_MEM_USES_SVM_POINTER));
  check(clEnqueueSVMMemFill(queue(), data + 1, &seven, 4, 8, 0, nullptr, nullptr));
  run("kernel void k(global int* p) { p[2] = p[0] + p[1]; }", {{1}}, over);
  std::vector<cl_int> out(4);
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, out.data(), data, 16, 0, nullptr, nullptr));
  EXPECT_EQ(out, (std::vector{0, 7, 7, 14}));
}

TEST_F(Svm, TwoPointersMayBeOne) {
  for (cl_int* data : {ints(64), beforeGuardPage(64)}) {
    run(bound("kernel void k(global int* a, global int* b) { int i = get_global_id(0); a[i] = 1; b[i - 9] = 2; a[i] += "
              "5; }",
              {data, data + 9}),
        {{64}});
    EXPECT_EQ(std::count(data, data + 64, 7), 64);
  }
}

TEST_F(Svm, IdleLanesStayWithinSystemMemory) {
  cl_int* data = beforeGuardPage(37);
  const std::string body = "{ int i = get_global_id(0); if (i < 37) P[i] += i; }";
  run(bound("#define P p\nkernel void k(global int* p)" + body, {data}), {{64}});
  run(bound("#define P (*p)\nkernel void k(global int* global* p)" + body, {&data}), {{64}});
  run(bound("#define P s.p\ntypedef struct { global int* p; } S; kernel void k(S s)" + body, {}), {{64}}, data);
  EXPECT_EQ(data[36], 3 * 36);
}

TEST_F(Svm, APointerInAStructMayLeadIntoAnArgument) {
  cl_int* data = ints(1);
  const auto k = bound(
      "typedef struct { global int* p; } S; kernel void k(global int* a, S s) { *a = 1; *s.p = 2; *a += 5; }", {data});
  check(clSetKernelArg(k.get(), 1, sizeof data, static_cast<const void*>(&data)));
  run(k, {{1}});
  EXPECT_EQ(*data, 7);
}

TEST_F(Svm, AtomicsThroughAnInnerPointerLandThere) {
  cl_int* data = ints(8, 0);
  run(bound("kernel void k(global int* p) { atomic_inc(p + (int)get_global_id(0) % 2 - 1); }", {data + 4}),
      {{1 << 16}});
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ, data, 32, 0, nullptr, nullptr));
  EXPECT_EQ(std::vector(data, data + 8), (std::vector{0, 0, 0, 1 << 15, 1 << 15, 0, 0, 0}));
  check(clEnqueueSVMUnmap(queue(), data, 0, nullptr, nullptr));
}

// The host answers only once every work-item has checked in, so each must yield to the next, and none may hold its
// update back. The kernel writes neither `go` nor `data`.
TEST_F(Svm, TheHostTalksToARunningKernel) {
  constexpr int kItems = 64;
  cl_int* arrived = ints(1);
  cl_int* go = ints(1);
  cl_int* data = ints(1);
  cl_int* out = ints(kItems);
  start(bound(R"(__attribute__((reqd_work_group_size(64, 1, 1)))
                 kernel void k(global int* arrived, volatile global int* go, global int* data, global int* out) {
                   int sum = 0;
                   for (int round = 1; round <= 3; ++round) {
                     atomic_inc(arrived);
                     while (*go < round) {}
                     mem_fence(CLK_GLOBAL_MEM_FENCE);
                     sum += *data;
                   }
                   out[get_global_id(0)] = sum;
                 })",
              {arrived, go, data, out}),
        kItems);
  for (int round = 1; round <= 3; ++round) {
    EXPECT_TRUE(eventually([&] { return std::atomic_ref(*arrived).load() == round * kItems; }));
    *data = 10 * round;
    std::atomic_ref(*go).store(round);
  }
  check(clFinish(queue()));
  EXPECT_EQ(std::count(out, out + kItems, 60), kItems);
}

}  // namespace
}  // namespace weft::test
