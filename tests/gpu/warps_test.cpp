// Kernels that are right only because 32 work-items run in step.
#include <gmock/gmock.h>

#include <numeric>

#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::Each;
using Ints = std::vector<cl_int>;

class Warps : public testing::Test {
 protected:
  // Each work-item must have written `expected` of its linear global id.
  void expectEach(const std::string& source, const Range& range, int (*expected)(int),
                  const std::string& options = "") const {
    Ints out(std::reduce(range.global.begin(), range.global.end(), size_t{1}, std::multiplies()), -1);
    session.run(Session::kernel(session.build(source, options)), range, out);
    for (int i = 0; i < std::ssize(out); ++i) ASSERT_EQ(out[i], expected(i)) << "at " << i;
  }

  const Session session;
};

TEST_F(Warps, AreWhatTheQueriesSay) {
  const auto kernel = Session::kernel(session.build("kernel void k(global int* out) { *out = get_sub_group_size(); }"));
  size_t multiple = 0;
  check(clGetKernelWorkGroupInfo(kernel.get(), session.device(), CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                 sizeof multiple, &multiple, nullptr));
  EXPECT_EQ(multiple, 32);
  expectEach("kernel void k(global int* out) { out[get_global_id(0)] = get_sub_group_size(); }", {{80}, {80}},
             [](int i) { return i < 64 ? 32 : 16; });
}

TEST_F(Warps, FinishAReductionInAFunctionWithNoBarriers) {
  Ints sums(6);
  session.run(R"(
    void finish(volatile local int* part, int l) {
      part[l] += part[l + 32]; part[l] += part[l + 16]; part[l] += part[l + 8];
      part[l] += part[l + 4]; part[l] += part[l + 2]; part[l] += part[l + 1];
    }
    kernel void k(global int* sums, local int* part) {
      int l = get_local_id(0);
      part[l] = l;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l < 64) part[l] += part[l + 64];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l < 32) finish(part, l);
      if (l == 0) sums[get_group_id(0)] = part[0];
    })",
              {{768}, {128}}, sums, Local{512});
  EXPECT_THAT(sums, Each(127 * 64));
}

TEST_F(Warps, ScanUnderDivergentBranchesWithOrWithoutOptimisation) {
  for (const char* options : {"", "-cl-opt-disable"})
    expectEach(
        R"(
      kernel void k(global int* out) {
        volatile local int sums[96];
        int l = get_local_id(0);
        sums[l] = 1;
        for (int step = 1; step < 32; step *= 2)
          if (l % 32 >= step) sums[l] += sums[l - step];
        out[get_global_id(0)] = sums[l];
      })",
        {{288}, {96}}, [](int i) { return i % 32 + 1; }, options);
}

TEST_F(Warps, GoByLinearLocalId) {
  expectEach(R"(
    kernel void k(global int* out) {
      local int ring[96];
      int l = (get_local_id(2) * 4 + get_local_id(1)) * 6 + get_local_id(0);
      ring[l] = l;
      out[l] = ring[l ^ 31];
    })",
             {{6, 4, 4}, {6, 4, 4}}, [](int i) { return i ^ 31; });
}

TEST_F(Warps, MayBePartlyFilled) {
  expectEach(R"(
    kernel void k(global int* out) {
      volatile local int ring[40];
      int l = get_local_id(0);
      ring[l] = get_global_id(0);
      out[get_global_id(0)] = ring[l ^ 7];
    })",
             {{120}, {40}}, [](int i) { return i ^ 7; });
}

TEST_F(Warps, PassValuesThroughGlobalMemory) {
  expectEach(R"(
    kernel void k(volatile global int* out) {
      int i = get_global_id(0);
      out[i] = i;
      out[i] = out[i ^ 31];
    })",
             {{256}, {64}}, [](int i) { return i ^ 31; });
}

TEST_F(Warps, AllReadAWordBeforeAnyUpdatesIt) {
  expectEach(R"(
    kernel void k(global int* out) {
      local int parts[64];
      int l = get_local_id(0);
      parts[l] = l;
      int first = parts[l & ~3];
      if (l == first) out[l + 1] = out[l + 2] = out[l + 3] = 0;
      out[l & ~3] += 1;
    })",
             {{64}, {64}}, [](int) { return 0; });
}

TEST_F(Warps, ShareALeadersTicket) {
  expectEach(R"(
    kernel void k(global int* out) {
      volatile local int turn[2];
      int l = get_local_id(0), sum = 0;
      for (int round = 0; round <= l / 32; ++round) {
        if (l % 32 == 31) turn[l / 32] = round + 5;
        sum += turn[l / 32];
      }
      out[get_global_id(0)] = sum;
    })",
             {{128}, {64}}, [](int i) { return i % 64 < 32 ? 5 : 11; });
}

// A kernel of 64 work-items, in which `lane` and `warp` make up `l`.
std::string kernelOf(const std::string& body) {
  return "kernel void k(global int* out) { int l = get_local_id(0), lane = l % 32, warp = l / 32;" + body + "}";
}

TEST_F(Warps, BroadcastAndVoteThroughOneWord) {
  expectEach(kernelOf("local int word[2]; if (lane == 31) word[warp] = l; out[l] = word[warp];"), {{64}, {64}},
             [](int i) { return i | 31; });
  expectEach(kernelOf(R"(
      local int votes[2];
      if (lane == 0) votes[warp] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(votes + warp);
      out[l] = atomic_add(votes + warp, 0);)"),
             {{64}, {64}}, [](int) { return 32; });
}

TEST_F(Warps, TakeTurnsAtOneStore) {
  expectEach(kernelOf(R"(
      local int sums[64];
      sums[l] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int turn = 0; turn < 32; ++turn) sums[warp * 32 + (lane + turn) % 32] += lane;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = sums[l];)"),
             {{64}, {64}}, [](int) { return 31 * 16; });
}

TEST_F(Warps, SwapWholeStructs) {
  expectEach("typedef struct { int words[5]; } Five;" + kernelOf(R"(
      local Five all[64];
      all[l] = (Five){{l, 0, 0, 0, l}};
      barrier(CLK_LOCAL_MEM_FENCE);
      all[l] = all[l ^ 31];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = all[l].words[0] + all[l].words[4];)"),
             {{64}, {64}}, [](int i) { return 2 * (i ^ 31); });
}

TEST_F(Warps, FetchWorkThroughALeaderUntilNoneIsLeft) {
  expectEach(kernelOf(R"(
      volatile local int next, row[2];
      if (l == 0) next = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (;;) {
        if (lane == 0) row[warp] = atomic_add(&next, 32);
        int first = row[warp];
        if (first >= 64) break;
        out[first + lane] = first + lane;
      })"),
             {{64}, {64}}, [](int i) { return i; });
}

TEST_F(Warps, StayInStepWhileALeaderTakesALock) {
  expectEach(kernelOf(R"(
      volatile local int lock, ring[64];
      if (l == 0) lock = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      ring[l] = l;
      out[l] = ring[l ^ 31];
      if (l == 0) {
        while (atomic_xchg(&lock, 1) != 0) {}
        atomic_xchg(&lock, 0);
      })"),
             {{64}, {64}}, [](int i) { return i ^ 31; });
}

TEST_F(Warps, StillLetOneLaneWaitForAnother) {
  expectEach(kernelOf(R"(
      volatile local int flag, ring[128];
      if (l == 0) flag = 0;
      ring[l] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l == 0) while (atomic_add(&flag, 0) == 0) {}
      if (l == 1) atomic_xchg(&flag, 1);
      out[l] = ring[l];
      ring[l + 64] = out[l] + ring[l ^ 1];)"),
             {{64}, {64}}, [](int) { return 0; });
}

TEST_F(Warps, StayInStepThroughASearchAndALockOfEachWarp) {
  expectEach(kernelOf(R"(
      volatile local int lock, ring[64];
      if (l == 0) lock = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lane == 0) while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
      ring[l] = l;
      int low = warp * 32, high = low + 32;
      while (low < high) {
        int middle = (low + high) / 2;
        if (ring[middle] < (l ^ 31)) low = middle + 1; else high = middle;
      }
      out[l] = low;
      if (lane == 0) atomic_xchg(&lock, 0);)"),
             {{64}, {64}}, [](int i) { return i ^ 31; });
}

TEST_F(Warps, EndWaitsThatLookLikeOtherLoops) {
  for (const std::string wait : {"do { if (turn == 0) turn = l + 1; } while (turn != l + 1); turn = 0;",
                                 "for (int i = 0; i < 1;) i += turn == l; turn = l + 1;"})
    expectEach(
        kernelOf("volatile local int turn; if (l == 0) turn = 0; barrier(CLK_LOCAL_MEM_FENCE);" + wait + "out[l] = 1;"),
        {{64}, {64}}, [](int) { return 1; });
}

TEST_F(Warps, LetEachRowsFirstTakeALock) {
  expectEach(R"(
    kernel void k(global int* out) {
      volatile local int lock, count;
      int l = get_local_id(1) * 8 + get_local_id(0);
      if (l == 0) lock = count = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) {
        while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
        mem_fence(CLK_LOCAL_MEM_FENCE);
        ++count;
        mem_fence(CLK_LOCAL_MEM_FENCE);
        atomic_xchg(&lock, 0);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = count;
    })",
             {{8, 8}, {8, 8}}, [](int) { return 8; });
}

TEST_F(Warps, StillLetEachWorkItemTakeALock) {
  Ints count(1);
  session.run(R"(
    kernel void k(volatile global int* count, volatile global int* lock) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      *count += 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(lock, 0);
    })",
              {{128}, {64}}, count, Ints(1));
  EXPECT_EQ(count[0], 128);
}

}  // namespace
}  // namespace weft::test
