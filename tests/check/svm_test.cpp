// Shared virtual memory under the checker. The fixture named SvmBounds also runs vectorized.
#include "check/fixture.hpp"

namespace weft::test {
namespace {

class Svm : public CheckFixture {
 protected:
  ~Svm() override {
    for (void* allocation : allocations_) clSVMFree(session.context(), allocation);
  }

  cl_int* shared(size_t count, cl_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER) {
    return static_cast<cl_int*>(
        allocations_.emplace_back(clSVMAlloc(session.context(), flags, count * sizeof(cl_int), 0)));
  }

  std::vector<std::string> runOn(const std::string& source, size_t items, const std::vector<const void*>& pointers) {
    const Owned<cl_kernel> kernel = compile(source);
    for (cl_uint index = 0; index < pointers.size(); ++index)
      check(clSetKernelArgSVMPointer(kernel.get(), index, pointers[index]));
    session.run(kernel, {{items}});
    return expectMarkedFindings(source);
  }

 private:
  std::vector<void*> allocations_;
};

using SvmBounds = Svm;

TEST_F(SvmBounds, APointerInAStructArgumentHasItsAllocations) {
  const std::string source = R"(typedef struct { global int* rows[2]; } Table;
                                kernel void k(Table table) {
                                  int i = get_global_id(0);
                                  table.rows[i % 2][i] = 1;  // ! out-of-bounds
                                })";
  session.run(compile(source), {{32}}, std::array{shared(32), shared(31)});
  EXPECT_THAT(expectMarkedFindings(source), Contains(HasSubstr("element 31")));
}

TEST_F(SvmBounds, AnInnerPointerHasItsAllocations) {
  EXPECT_THAT(runOn(R"(kernel void k(global int* p) {
                         int i = get_global_id(0);
                         p[i - 8] = i;
                         if (i == 0) p[i - 9] = 1;  // ! out-of-bounds
                         if (i == 31) p[i - 7] = 1;  // ! out-of-bounds
                       })",
                    32, {shared(32) + 8}),
              Contains(HasSubstr("element 32 of `p`, which has 32")));
}

TEST_F(SvmBounds, AStoredPointerHasItsAllocations) {
  auto** table = reinterpret_cast<cl_int**>(shared(4));
  table[0] = shared(16) + 4;
  table[1] = shared(16) + 4;
  runOn(R"(typedef struct { global int* p; } Link;
           kernel void k(global Link* table) {
             int i = get_global_id(0);
             table[i % 2].p[i / 2 - 4] = i;
             if (i == 31) ((global int*)((global ulong*)table)[1])[11] = 9;
             if (i > 29) table[i % 2].p[12] = 1;  // ! out-of-bounds
           })",
        32, {table});
  EXPECT_EQ(table[1][11], 9);
}

TEST_F(SvmBounds, SystemMemoryHasNone) {
  std::vector<cl_int> data(32, 1);
  cl_int* stored = data.data();
  runOn(R"(kernel void k(global int* p, global ulong* stored) {
             int i = get_global_id(0);
             p[i - 16] += ((global int*)*stored)[i];
           })",
        32, {data.data() + 16, static_cast<const void*>(&stored)});
  EXPECT_THAT(data, testing::Each(2));
}

TEST_F(Svm, EveryWayToWriteCoarseMemoryCounts) {
  cl_int* data = shared(6, 0);
  const cl_int one = 1;
  check(clEnqueueSVMMemFill(session.queue(), data, &one, 4, 4, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(session.queue(), CL_TRUE, data + 1, &one, 4, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(session.queue(), zeros(4).get(), CL_TRUE, 0, 4, data + 2, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(session.queue(), CL_TRUE, CL_MAP_WRITE, data + 3, 4, 0, nullptr, nullptr));
  data[3] = 1;
  check(clEnqueueSVMUnmap(session.queue(), data + 3, 0, nullptr, nullptr));
  auto** link = reinterpret_cast<cl_int**>(shared(2));
  *link = data;
  runOn("typedef struct { global int* p; } Link; kernel void k(global Link* link) { link->p[4] = 1; }", 1, {link});
  runOn(R"(kernel void k(global int* p, global int* out) {
             *out = p[0] + p[1] + p[2] + p[3] + p[4];
             *out = p[5];  // ! uninitialized
           })",
        1, {data, shared(1)});
}

TEST_F(Svm, RacesAreFoundThroughStoredPointers) {
  auto** link = reinterpret_cast<cl_int**>(shared(2));
  *link = shared(1);
  runOn(R"(typedef struct { global int* p; } Link;
           kernel void k(global Link* link) { *link->p = get_global_id(0); }  // ! data-race)",
        2, {link});
}

}  // namespace
}  // namespace weft::test
