// Kernels that a vectorizer is prone to get wrong.
#include <gmock/gmock.h>

#include <numeric>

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

TEST_F(Hazards, ARowLoopMayBeUnrolledAway) {
  Ints in(128);
  std::iota(in.begin(), in.end(), 0);
  for (const int turns : {1, 2, 3}) {
    Ints out(64);
    run(kernel(build(R"(kernel void k(global int* out, global const int* in) {
                          int id = get_global_id(0), bits = 0;
                          for (global const int *p = in + 63 - id, *end = p + TURNS; p != end; p++) {
                            if (*p % 4 == 3) break;
                            bits = bits * 3 + *p;
                          }
                          out[id] = bits;
                        })",
                     "-D TURNS=" + std::to_string(turns))),
        {{64}}, out, std::as_const(in));
    for (int id = 0; id < 64; ++id) {
      int bits = 0;
      for (int i = 63 - id; i < 63 - id + turns && i % 4 != 3; ++i) bits = bits * 3 + i;
      EXPECT_EQ(out[id], bits);
    }
  }
}

TEST_F(Hazards, ALocalArrayMayBeSmallerThanAVector) {
  Ints out(32);
  run(R"(kernel void k(global int* out, int none) {
           local int few[3];
           int id = get_local_id(0);
           if (id < 3) few[id] = 10 * id;
           barrier(CLK_LOCAL_MEM_FENCE);
           if (id < 3) {
             int before = few[id];
             few[id + none] = before + 5;
             out[id] = 100 * before + few[id];
           }
         })",
      {{32}, {32}}, out, 0);
  EXPECT_THAT(Ints(out.begin(), out.begin() + 4), testing::ElementsAre(5, 1015, 2025, 0));
}

TEST_F(Hazards, AnInactiveLaneMayIndexPastAPrivateArray) {
  // A choice between two arrays keeps the lanes' copies from being interleaved.
  for (const char* options : {"-D STEP=1 -D CHOSEN=first", "-D STEP=3 -D CHOSEN=first",
                              "-D STEP=1 -D CHOSEN=(none?second:first)", "-D STEP=3 -D CHOSEN=(none?second:first)"}) {
    Ints out(32);
    run(kernel(build(R"(kernel void k(global int* out, int none) {
                            uchar first[8] = {1, 1, 1, 1, 1, 1, 1, 1}, second[8] = {2};
                            int id = get_global_id(0), i = STEP * (id - 5);
                            if (id >= 5 && id < 8) {
                              int before = first[i];
                              first[i + none] = id;
                              out[id] = 100 * before + 10 * first[i] + CHOSEN[none + 7] + second[none];
                            }
                          })",
                     options)),
        {{32}}, out, 0);
    EXPECT_THAT(Ints(out.begin() + 4, out.begin() + 9), testing::ElementsAre(0, 153, 163, 173, 0)) << options;
  }
}

TEST_F(Hazards, APartOfAnIndexMayWrapInAnInactiveLane) {
  Ints in(256);
  std::iota(in.begin(), in.end(), 1);
  // The first is nearly consecutive, and the second lies within a window.
  for (const std::string part : {"min(id + start, 0xf0000000u)", "(uint)(id * 0.5f) + start"}) {
    const auto read = kernel(build(R"(kernel void k(global int* out, global const int* in, uint start, int rest) {
                                        uint id = get_global_id(0);
                                        int part = )" +
                                   part + R"(;
                                        if ((ulong)((long)part + rest) < 256) out[id] = in[part + rest];
                                      })"));
    for (cl_uint lead = 0; lead < 12; ++lead) {
      Ints out(32);
      run(read, {{32}}, out, std::as_const(in), 0x80000000U - lead, INT32_MAX);
      for (int id = 0; id < 32; ++id)
        EXPECT_EQ(out[id], std::max<int>((part.starts_with("min") ? id : id / 2) - lead, 0)) << part << lead;
    }
  }
}

TEST_F(Hazards, AMaskMayCutAHugeStrideDown) {
  Ints in(128);
  std::iota(in.begin(), in.end(), 0);
  std::vector<std::array<cl_uint, 3>> out(32);
  run(R"(kernel void k(global uint* out, global const uint* in, uint start) {
           uint id = get_global_id(0), falling = start + id * 0xbfffffffu;
           ulong rising = start - id * 0xffffffffUL;
           vstore3((uint3)(in[falling & 0x3fffffffu], in[rising & 0xffffffffUL], falling + (rising >> 32)), id, out);
         })",
      {{32}}, out, std::as_const(in), 64);
  for (cl_uint id = 0; id < 32; ++id)
    EXPECT_THAT(out[id], testing::ElementsAre(64 - id, 64 + id, 64 + id * 0xbfffffffU - id));
}

// Each work-item takes a step, or several, and then adds up what its opposite has counted. That is done three times.
class JumpsAroundABarrier : public Hazards {
 protected:
  Ints sums(const std::string& steps) {
    Ints out(32);
    run(R"(kernel void k(global int* out, int rounds) {
             local int counts[32];
             int id = get_local_id(0), count = 0;
             counts[id] = 0;)" +
            steps + R"(
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] += counts[31 - id];
             barrier(CLK_LOCAL_MEM_FENCE);
             if (--rounds > 0) goto again;
           })",
        {{32}, {32}}, out, 3);
    return out;
  }
};

TEST_F(JumpsAroundABarrier, BackToTheStartOfItsLoop) {
  const Ints out = sums("again: counts[id] = ++count; if (count % (id + 1) != 0) goto again;");
  for (int id = 0; id < 32; ++id) EXPECT_EQ(out[31 - id], (1 + 2 + 3) * (id + 1));
}

TEST_F(JumpsAroundABarrier, IntoItsLoop) {
  const Ints out = sums("if (id & 2) goto inside; again: counts[id] = ++count; inside:");
  for (int id = 0; id < 32; ++id) EXPECT_EQ(out[31 - id], (id & 2) != 0 ? 0 + 1 + 2 : 1 + 2 + 3);
}

}  // namespace
}  // namespace weft::test
