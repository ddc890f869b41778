// Generic pointers, program-scope variables and the atomics of OpenCL C 2.0.
#include <gmock/gmock.h>

#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using Ints = std::vector<cl_int>;

class LaterMemory : public testing::TestWithParam<const char*>, public Session {
 protected:
  Owned<cl_program> program(const std::string& source) const {
    return build(source, std::string("-cl-std=CL3.0 ") + GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(OptimisedOrNot, LaterMemory, testing::Values("", "-cl-opt-disable"));

TEST_P(LaterMemory, AGenericPointerKnowsItsSpace) {
  for (const std::string stop : {"", "barrier(CLK_LOCAL_MEM_FENCE);"}) {
    Ints out(48);
    run(kernel(program(R"(
      global int variable[48];
      int spaceOf(int* p) { return (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0); }
      kernel void k(global int* out, local int* given) {
        local int shared[24];
        int own[3] = {0, 0, 0}, i = get_global_id(0), l = get_local_id(0);
        int* places[] = {own + l % 3, shared + l, given + l, out + i, variable + i};
        int* p = places[i % 5];
        shared[l] = given[l] = 0;
        *p = 1;)" + stop +
                       R"(
        out[i] = 100 * spaceOf(p) + 1000 * spaceOf(own) + 10000 * spaceOf(shared) +
                 own[l % 3] + 2 * shared[l] + 3 * given[l] + 4 * out[i] + 5 * variable[i];
      })")),
        {{48}, {24}}, out, Local{96});
    for (int i = 0; i < 48; ++i) ASSERT_EQ(out[i], 21000 + (Ints{101, 202, 203, 404, 405}[i % 5])) << i;
  }
}

TEST_P(LaterMemory, BuiltInsTakeGenericPointers) {
  std::vector<cl_float> out{1.5F, 2.25F, 0, 0};
  run(kernel(program("void f(float* p) { vstore2(fract(vload2(0, p), (float2*)p), 1, p); }"
                     "kernel void k(global float* p) { f(p); }")),
      {{1}}, out);
  EXPECT_THAT(out, ElementsAre(1, 2, 0.5, 0.25));
}

constexpr const char* kVariables = R"(
    constant int table[] = {10, 20, 30};
    struct Node { char tag; global struct Node* next; constant int* entry; double3 weights; };
    global struct Node second = {2, 0, table + 2, (double3)(1, 2, 3)}, first = {1, &second, table};
    global int zeros[100000], count = 5;
    global int* constant fixed = &zeros[7];
    int next() { static int calls; return ++calls; }
    kernel void bump(global int* unused) { atomic_inc(&count); if (get_global_id(0) == 0) *fixed += next(); }
    kernel void k(global int* out) {
      out[0] = count, out[1] = zeros[7], out[2] = *first.next->entry + first.next->weights.z, out[3] = first.entry == table;
    })";

TEST_P(LaterMemory, EachProgramHasOneCopyOfItsVariables) {
  const Owned<cl_program> used = program(kVariables);
  Ints out(4);
  for (const size_t items : {1, 40, 1000}) run(kernel(used, "bump"), {{items}}, out);
  run(kernel(used), {{1}}, out);
  EXPECT_THAT(out, ElementsAre(1046, 6, 33, 1));
  run(kernel(program(kVariables)), {{1}}, out);
  EXPECT_THAT(out, ElementsAre(5, 0, 33, 1));
}

TEST_P(LaterMemory, ABinaryHasTheVariablesFirstValues) {
  const Owned<cl_program> used = program(kVariables);
  Ints out(4);
  run(kernel(used, "bump"), {{9}}, out);
  size_t bytes = 0;
  check(clGetProgramInfo(used.get(), CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr));
  std::vector<unsigned char> binary(bytes);
  const unsigned char* start = binary.data();
  check(clGetProgramInfo(used.get(), CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));
  cl_device_id target = device();
  const Owned<cl_program> loaded(clCreateProgramWithBinary(context(), 1, &target, &bytes, &start, nullptr, nullptr));
  for (int round = 0; round < 2; ++round) {
    check(clBuildProgram(loaded.get(), 0, nullptr, "", nullptr, nullptr));
    run(kernel(loaded, "bump"), {{2}}, out);
    run(kernel(loaded), {{1}}, out);
    EXPECT_THAT(out, ElementsAre(7, 1, 33, 1));
  }
}

TEST_P(LaterMemory, AConstantHasOneAddressInAllKernels) {
  const Owned<cl_program> both = program(R"(
    constant int table[3] = {4, 5, 6};
    constant int* global kept;
    kernel void keep() { kept = table + 1; }
    kernel void k(global int* out) { out[0] = kept - table; out[1] = *kept + table[2]; })");
  Ints out(2);
  run(kernel(both, "keep"), {{1}});
  run(kernel(both), {{1}}, out);
  EXPECT_THAT(out, ElementsAre(1, 11));
}

TEST_P(LaterMemory, AtomicsLoseNoUpdate) {
  Ints counts(3);
  std::vector<cl_float> sums{0, -1};
  run(kernel(program(R"(
    global atomic_flag lock = ATOMIC_FLAG_INIT;
    kernel void k(global atomic_int* counts, global atomic_float* sums) {
      local atomic_uint own;
      if (get_local_id(0) == 0) atomic_init(&own, 0);
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add_explicit(&own, 1, memory_order_relaxed, memory_scope_work_group);
      int seen = atomic_load_explicit(counts, memory_order_relaxed);
      while (!atomic_compare_exchange_weak(counts, &seen, seen + 2)) {}
      atomic_fetch_add(sums, 0.5f);
      atomic_fetch_max(sums + 1, (float)get_global_id(0));
      while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) {}
      ((global int*)counts)[1] += 3;
      atomic_flag_clear_explicit(&lock, memory_order_release);
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_fetch_add(counts + 2, atomic_load(&own));
    })")),
      {{4000}, {40}}, counts, sums);
  EXPECT_THAT(counts, ElementsAre(8000, 12000, 4000));
  EXPECT_THAT(sums, ElementsAre(2000, 3999));
}

TEST_P(LaterMemory, HalvesAreUpdatedAtomically) {
  Ints results(3);
  run(kernel(program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    global atomic_half sum, most;
    kernel void k(global int* results) {
      local atomic_half least;
      if (get_local_id(0) == 0) atomic_store(&least, (half)NAN);
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add(&sum, 0.5h);
      atomic_fetch_max(&most, (half)get_local_id(0));
      atomic_fetch_min(&least, get_local_id(0) == 3 ? (half)NAN : (half)(50 - (int)get_local_id(0)));
      work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      vstore3((int3)(atomic_load(&sum), atomic_load(&most), atomic_load(&least)), 0, results);
    })")),
      {{100}, {100}}, results);
  EXPECT_THAT(results, ElementsAre(50, 99, -49));
}

}  // namespace
}  // namespace weft::test
