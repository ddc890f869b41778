// The promise of forward progress in docs/runtime.md. A kernel that breaks it hangs until the test times out.
#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;

class Waiting : public testing::Test, public Session {
 protected:
  size_t computeUnits() const {
    cl_uint units = 0;
    check(clGetDeviceInfo(device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
    return units;
  }
};

constexpr const char* kMeeting = R"(
  kernel void k(volatile global int* arrived, int wanted) {
    if (get_local_id(0) == 0) {
      atomic_inc(arrived);
      while (atomic_add(arrived, 0) < wanted) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  })";

TEST_F(Waiting, EveryKindOfLockLetsAllThrough) {
  const std::string body = " count[b]++; ";
  for (const std::string& section : {
           "while (atomic_cmpxchg(&lock[bin[i]], 0, 1) != 0) {}" + body + "atomic_xchg(&lock[b], 0);",
           "while (atomic_xchg(&lock[b], i + 1) != 0) {}" + body + "atomic_xchg(&lock[b], 0);",
           "int v; do v = lock[b] & ~1; while (atomic_cmpxchg(&lock[b], v, v | 1) != v);" + body + "lock[b] = v + 2;",
           "int v; do v = lock[b]; while (v & 1 || atomic_cmpxchg(&lock[b], v, v | 1) != v);" + body + "lock[b] = 0;",
           "int v; do v = lock[b]; while (atomic_cmpxchg(&lock[b], v, 1) != v || v);" + body + "lock[b] = 0;",
           "while (atomic_inc(&lock[b]) > 0) {}" + body + "atomic_xchg(&lock[b], 0);",
           "while (atomic_dec(&lock[b]) < 0) {}" + body + "atomic_xchg(&lock[b], 0);",
           "for (int n = 0; n < INT_MAX; n++) if (!atomic_or(&lock[b], 1)) break;" + body + "lock[b] = 0;",
           "int tries[2] = {0}; while (!tries[i & 1]) if (!atomic_xchg(&lock[b], 1)) tries[i & 1] = 1;" + body +
               "lock[b] = 0;",
           "if (i & 1) goto look; try: if (!atomic_xchg(&lock[b], 1)) goto have; look: if (lock[b]) goto look; goto "
           "try;"
           "have:" +
               body + "lock[b] = 0;",
           "for (int n = 0; n < INT_MAX; n++) if (!atomic_xchg(&lock[b + n % (b / 16 + 1)], 1)) break;" + body +
               "lock[b] = 0;",
           "for (int n = 0; n < INT_MAX; n++) if (!atomic_inc(&lock[b])) break;" + body + "lock[b] = 0;",
           "for (int n = 0; atomic_cmpxchg(&lock[b + n % (b / 16 + 1)], 0, 1);) n++;" + body + "lock[b] = 0;",
           "int turn = atomic_inc(&lock[b]); while (count[b] != turn) {}" + body,
       })
    for (const char* options : {"", "-cl-opt-disable"}) {
      Ints bins(256);
      for (int i = 0; i < 256; ++i) bins[i] = i / 4 % 16;
      Ints locks(16);
      Ints counts(16);
      run(kernel(build("kernel void k(global const int* bin, volatile global int* lock, volatile global int* count) {"
                       "int i = get_global_id(0), b = bin[i];" +
                           section + "}",
                       options)),
          {{256}, {64}}, std::as_const(bins), locks, counts);
      EXPECT_THAT(counts, testing::Each(16)) << section;
    }
}

TEST_F(Waiting, ARowMayWaitForAnyEarlierOne) {
  for (const std::string wait :
       {"while (((volatile global int*)depth)[parent[i]] == 0) {}",
        "while (depth[parent[i]] == 0) mem_fence(CLK_GLOBAL_MEM_FENCE);", "while (depth[parent[i]] == 0) {}",
        "for (int v = 0; !v;) v = depth[parent[i]];", "for (bool set = false; !set;) if (depth[parent[i]]) set = true;",
        "for (int spins = 0; !depth[parent[i]];) spins++;",
        "for (int n = 0, all = 0; n < INT_MAX && !all; n++) { all = 1;"
        "  for (int j = max(i - 2, 0); j < i; j++) all &= ((volatile global int*)depth)[j] != 0; }",
        "{ struct S { int v[1]; } s; do s = ((volatile global struct S*)depth)[parent[i]]; while (!s.v[i >> 20]); }"})
    for (const Range& range : {Range{{4096}, {32}}, Range{{4096}}}) {
      Ints parents(4096);
      std::iota(parents.begin(), parents.end(), -1);
      Ints depths(4096);
      run("kernel void k(global const int* parent, global int* depth) { int i = get_global_id(0); if (i > 0)" + wait +
              "depth[i] = i > 0 ? depth[parent[i]] + 1 : 1; }",
          range, std::as_const(parents), depths);
      EXPECT_EQ(depths.back(), 4096) << wait;
    }
}

TEST_F(Waiting, AWorkItemMayWaitForALaterOneBetweenBarriers) {
  Ints out(96);
  run(R"(kernel void k(global int* out) {
           local volatile int turn;
           local int order[48];
           int id = get_local_id(0), sum = 0;
           for (int round = 1; round <= 3; round++) {
             if (id == 0) turn = 47;
             barrier(CLK_LOCAL_MEM_FENCE);
             while (turn != id) {}
             order[id] = round * (id == 47 ? 1 : order[id + 1] / round + 1);
             turn = id - 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             sum += order[47 - id];
             barrier(CLK_LOCAL_MEM_FENCE);
           }
           out[get_global_id(0)] = sum;
         })",
      {{96}, {48}}, out);
  for (int id = 0; id < 96; ++id) EXPECT_EQ(out[id], 6 * (id % 48 + 1));
}

TEST_F(Waiting, AllWorkItemsMayMeetWithoutABarrier) {
  const size_t items = 32 * computeUnits();
  Ints arrived(1);
  run("kernel void k(volatile global int* n) { atomic_inc(n); while (*n < get_global_size(0)) {} }", {{items}, {32}},
      arrived);
  EXPECT_EQ(arrived[0], items);
}

TEST_F(Waiting, GroupsMeetEvenAfterBriefLaunches) {
  const std::string throughLocalMemory = R"(
    kernel void k(global int* arrived, int wanted) {
      local int seen;
      if (get_local_id(0) == 0) atomic_inc(arrived);
      do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) seen = atomic_or(arrived, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
      } while (seen < wanted);
    })";
  const int units = static_cast<int>(computeUnits());
  for (const std::string& source : {std::string(kMeeting), throughLocalMemory}) {
    const auto meet = kernel(build(source));
    for (int launch = 0; launch < 40; ++launch) {
      Ints arrived(1);
      run(meet, {{16 * computeUnits()}, {16}}, arrived, launch % 10 == 9 ? units : 0);
      EXPECT_EQ(arrived[0], units);
    }
  }
}

TEST_F(Waiting, SeveralLaunchesMayEachNeedEveryComputeUnit) {
  const int units = static_cast<int>(computeUnits());
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      const Session own;
      const auto meet = kernel(own.build(kMeeting));
      for (int launch = 0; launch < 30; ++launch) {
        Ints arrived(1);
        own.run(meet, {{16 * computeUnits()}, {16}}, arrived, units);
        EXPECT_EQ(arrived[0], units);
      }
    });
}

}  // namespace
}  // namespace weft::test
