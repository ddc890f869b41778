// Kernels that a vectorizer is prone to get wrong.
#include <gmock/gmock.h>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;

class Hazards : public testing::Test, public Session {};

TEST_F(Hazards, WhatHoldsInABranchNeedNotHoldForLaneZero) {
  Ints out(64);
  run(R"(kernel void k(global int* out, global const int* in, int n) {
           int i = get_global_id(0) + n;
           for (int j = 0; j < n + 2; j++)
             if ((i & 1) == 0) out[i - n] += (i + 1) * in[j];
         })",
      {{64}}, out, std::vector<cl_int>{2, 3, 4}, 1);
  for (int id = 0; id < 64; ++id) EXPECT_EQ(out[id], id % 2 * (id + 2) * 9);
}

TEST_F(Hazards, AnOverflowTestMayRunInNoLaneOrOne) {
  Ints out(64);
  run(R"(kernel void k(global uint* out, uint n) {
           uint x = get_global_id(0), y = x << 26, result = x;
           if (x == n || x == 2) {
             ulong product = (ulong)x * y;
             result = product > 0xffffffffUL ? 77 : ((uint)product ^ y) + 5;
           }
           out[x] = result;
         })",
      {{64}}, out, 40);
  for (int id = 0; id < 64; ++id) EXPECT_EQ(out[id], id == 40 ? 77 : id == 2 ? (3 << 27) + 5 : id);
}

TEST_F(Hazards, CasesThatShareAnEdgeMayFollowABarrier) {
  Ints out(16);
  run(R"(kernel void k(global int* out) {
           local int tile[16];
           int id = get_local_id(0), result = id * 3;
           tile[id] = id;
           barrier(CLK_LOCAL_MEM_FENCE);
           switch (tile[15 - id]) {
             case 3: case 9: case 14: break;
             case 6: result = tile[1]; break;
             case 12: result = tile[2] * 2; break;
             default: result = tile[0];
           }
           out[id] = result;
         })",
      {{16}, {16}}, out);
  EXPECT_EQ(out, (Ints{0, 3, 0, 4, 0, 0, 18, 0, 0, 1, 0, 0, 36, 0, 0, 0}));
}

TEST_F(Hazards, ALaneNeverWaitsForItsNeighbour) {
  for (const std::string section : {
           "while (atomic_cmpxchg(&cells[n], 0, 1) != 0) {} cells[0]++; atomic_xchg(&cells[n], 0);",
           "while (atomic_or(cells + 1, 1)) {} cells[0]++; atomic_and(cells + 1, 0);",
           "int turn = atomic_inc(cells + 1); while (cells[2] != turn) {} cells[0]++; atomic_inc(cells + 2);",
           "int old; do old = cells[0]; while (atomic_cmpxchg(cells, old, old + n) != old);",
       }) {
    Ints cells(3);
    run("kernel void k(volatile global int* cells, int n) {" + section + "}", {{64}, {64}}, cells, 1);
    EXPECT_EQ(cells[0], 64) << section;
  }
}

TEST_F(Hazards, LongsDivideWhetherSmallOrLarge) {
  const auto divide = kernel(build(R"(kernel void k(global long2* out, long start, long divisor) {
                                        long n = start + get_global_id(0);
                                        out[get_global_id(0)] = (long2)(n / divisor, n % (divisor + (n & 1)));
                                      })"));
  for (const cl_long start : {0L, -20L, (1L << 31) - 20, 1L << 40})
    for (const cl_long divisor : {7L, -7L, (1L << 32) + 1}) {
      std::vector<std::array<cl_long, 2>> out(48);
      run(divide, {{48}}, out, start, divisor);
      for (cl_long n = start; n < start + 48; ++n)
        EXPECT_THAT(out[n - start], testing::ElementsAre(n / divisor, n % (divisor + (n & 1))));
    }
}

TEST_F(Hazards, AChosenGroupSizeRespectsTheKernelsLimit) {
  const auto hoard = kernel(build(R"(kernel void k(global int* out, int n) {
                                       char hoard[12 << 20];
                                       hoard[n] = 1;
                                       barrier(CLK_LOCAL_MEM_FENCE);
                                       out[get_global_id(0)] = get_local_size(0) * hoard[n * n];
                                     })"));
  size_t limit = 0;
  check(clGetKernelWorkGroupInfo(hoard.get(), device(), CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr));
  Ints out(1024);
  run(hoard, {{1024}}, out, 1);
  EXPECT_THAT(out, testing::Each(testing::AllOf(testing::Gt(0), testing::Le(static_cast<int>(limit)))));
}

}  // namespace
}  // namespace weft::test
