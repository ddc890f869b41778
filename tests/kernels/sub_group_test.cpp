// Sub-group and work-group functions, as vectors and emulated.
#include <gmock/gmock.h>

#include <numeric>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;

class SubGroups : public testing::TestWithParam<int>, public Session {
 protected:
  static int size() { return GetParam(); }
  static int valueOf(int item) { return (item * 37 + 11) % 23 - 9; }

  // Runs the body for one group. It sets `r` from `x`, which is valueOf(i), and `l`, the place in the sub-group.
  Ints results(const std::string& body, const std::vector<size_t>& group, const std::string& options = "") {
    Ints out(std::accumulate(group.begin(), group.end(), size_t{1}, std::multiplies()));
    run(kernel(build(R"(__attribute__((intel_reqd_sub_group_size(S))) kernel void k(global int* out) {
                          local int shared[256];
                          int i = get_local_linear_id(), l = get_sub_group_local_id(), r = -1000;
                          int x = (i * 37 + 11) % 23 - 9;)" +
                         body + "out[get_global_linear_id()] = r; }",
                     options + " -cl-std=CL3.0 -DS=" + std::to_string(size()))),
        {group, group}, out);
    return out;
  }

  // The sum of the values in the item's sub-group that `counts` picks.
  template <class Counts>
  static int sumBeside(int item, int items, Counts counts) {
    int sum = 0;
    for (int other = item / size() * size(); other < std::min(items, (item / size() + 1) * size()); ++other)
      sum += counts(other) ? valueOf(other) : 0;
    return sum;
  }
};

INSTANTIATE_TEST_SUITE_P(OfEachSize, SubGroups, testing::Values(8, 16, 32));

TEST_P(SubGroups, FollowTheLinearLocalId) {
  for (const std::vector<size_t>& group : {std::vector<size_t>{75}, {32, 2}, {5, 3, 5}, {3}}) {
    const Ints out =
        results(R"(r = l + 100 * get_sub_group_id() + 10000 * get_sub_group_size() + 1000000 * get_num_sub_groups();
                                if (get_max_sub_group_size() != S) r = 0;)",
                group);
    const int items = static_cast<int>(out.size());
    for (int i = 0; i < items; ++i)
      ASSERT_EQ(out[i], i % size() + 100 * (i / size()) + 10000 * std::min(size(), items - i / size() * size()) +
                            1000000 * ((items + size() - 1) / size()))
          << i << " of " << items;
  }
}

TEST_P(SubGroups, ReduceAndScan) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    const Ints out =
        results("r = sub_group_reduce_add(x) + 1000 * sub_group_scan_exclusive_add((float)x);", {5, 15}, options);
    for (int i = 0; i < 75; ++i)
      ASSERT_EQ(out[i],
                sumBeside(i, 75, [](int) { return true; }) + 1000 * sumBeside(i, 75, [&](int j) { return j < i; }))
          << i;
  }
}

TEST_P(SubGroups, ANarrowTypeHasItsOwnIdentity) {
  const Ints out =
      results("r = sub_group_scan_exclusive_min((char)x) + 1000 * sub_group_scan_exclusive_max((short)x);", {32});
  EXPECT_EQ(out[0], 127 - 32768000);
  EXPECT_EQ(out[1], 1001 * valueOf(0));
}

TEST_P(SubGroups, Shuffle) {
  const Ints out = results(
      R"(r = sub_group_shuffle(x, (l * l + out[i]) % S) + 100 * sub_group_rotate((long)x << 35, -3) / (1L << 35) +
                                  10000 * sub_group_broadcast((float2)x, 5).y;)",
      {64});
  for (int i = 0; i < 64; ++i) {
    const int first = i / size() * size();
    const int l = i - first;
    ASSERT_EQ(out[i], valueOf(first + l * l % size()) + 100 * valueOf(first + (l + size() - 3) % size()) +
                          10000 * valueOf(first + 5))
        << i;
  }
}

TEST_P(SubGroups, OnlyThoseThatTakeABranchTakePart) {
  const Ints out = results(R"(if (x % 3 == 0) r = sub_group_non_uniform_reduce_add(x);
                              else if (x > 0) r = 500 + sub_group_non_uniform_scan_inclusive_add(x);
                              barrier(CLK_LOCAL_MEM_FENCE);
                              r += 10000 * sub_group_ballot_bit_count(sub_group_ballot(1));)",
                           {70});
  for (int i = 0; i < 70; ++i) {
    const int x = valueOf(i);
    const int expected =
        x % 3 == 0 ? sumBeside(i, 70, [](int j) { return valueOf(j) % 3 == 0; })
        : x > 0    ? 500 + sumBeside(i, 70, [&](int j) { return j <= i && valueOf(j) % 3 != 0 && valueOf(j) > 0; })
                   : -1000;
    ASSERT_EQ(out[i], expected + 10000 * std::min(size(), 70 - i / size() * size())) << i;
  }
}

TEST_P(SubGroups, MeetOnceInEachIteration) {
  const Ints out = results(R"(r = 0;
                              for (int turn = 0; turn < i % 5; ++turn)
                                if ((i + turn) % 3 != 0) r += sub_group_non_uniform_reduce_add(x);)",
                           {48});
  for (int i = 0; i < 48; ++i) {
    int expected = 0;
    for (int turn = 0; turn < i % 5; ++turn)
      if ((i + turn) % 3 != 0) expected += sumBeside(i, 48, [&](int j) { return turn < j % 5 && (j + turn) % 3 != 0; });
    ASSERT_EQ(out[i], expected) << i;
  }
}

TEST_P(SubGroups, WhatLeadsOutOfALoopIsStillInItsIteration) {
  for (const char* options : {"", "-cl-opt-disable"})
    for (const std::string body : {
             "for (;;) if (sub_group_broadcast_first(x & 3) == (x & 3)) { r = sub_group_non_uniform_reduce_add(1); "
             "break; }",
             R"(for (int a = 0;; ++a) for (int b = 0; b < 2; ++b)
                  if (2 * a + b == (x & 3)) { out[i] = sub_group_non_uniform_reduce_add(1); return; })",
             "int n = -1; while (++n < 4) { if (n != (x & 3)) continue; r = sub_group_non_uniform_reduce_add(1); }",
         }) {
      const Ints out = results(body, {40}, options);
      for (int i = 0; i < 40; ++i) {
        int alike = 0;
        for (int j = i / size() * size(); j < std::min(40, (i / size() + 1) * size()); ++j)
          alike += (valueOf(j) & 3) == (valueOf(i) & 3);
        ASSERT_EQ(out[i], alike) << i << " in " << body;
      }
    }
}

TEST_P(SubGroups, AShortOneHasMasksOfTheFullSize) {
  EXPECT_THAT(results("r = sub_group_ballot_bit_count((uint4)~0u) + 100 * sub_group_ballot_find_msb((uint4)~0u);", {3}),
              testing::Each(101 * size() - 100));
}

TEST_P(SubGroups, MoveBlocksOfShorts) {
  const Ints out = results(R"(global ushort* block = (global ushort*)out + 2 * (i - l);
                              intel_sub_group_block_write_us2(block, (ushort2)(l, 100 + l));
                              sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
                              r = intel_sub_group_shuffle(intel_sub_group_block_read_us(block + S), l ^ 1);
                              sub_group_barrier(CLK_GLOBAL_MEM_FENCE);)",
                           {64});
  for (int i = 0; i < 64; ++i) ASSERT_EQ(out[i], 100 + ((i % size()) ^ 1)) << i;
}

TEST_P(SubGroups, ReduceInClusters) {
  const Ints out = results("r = sub_group_clustered_reduce_add(x, 4);", {32});
  for (int i = 0; i < 32; ++i) ASSERT_EQ(out[i], sumBeside(i, 32, [&](int j) { return j / 4 == i / 4; })) << i;
}

TEST_P(SubGroups, ABarrierOrdersMemory) {
  const Ints out = results(R"(shared[i] = x;
                              sub_group_barrier(CLK_LOCAL_MEM_FENCE);
                              r = shared[i ^ 5];
                              sub_group_barrier(CLK_LOCAL_MEM_FENCE);
                              shared[i] = 0;)",
                           {64});
  for (int i = 0; i < 64; ++i) ASSERT_EQ(out[i], valueOf(i ^ 5)) << i;
}

TEST_P(SubGroups, MayWaitForOneAnother) {
  const Ints out = results(R"(local atomic_int turn;
                              if (i == 0) atomic_init(&turn, get_num_sub_groups() - 1);
                              barrier(CLK_LOCAL_MEM_FENCE);
                              if (l == 0) {
                                while (atomic_load(&turn) != get_sub_group_id()) {}
                                r = atomic_fetch_sub(&turn, 1);
                              }
                              r = sub_group_broadcast(r, 0);)",
                           {96});
  for (int i = 0; i < 96; ++i) ASSERT_EQ(out[i], i / size()) << i;
}

TEST_P(SubGroups, MakeUpTheWorkGroupFunctions) {
  const Ints out = results(R"(r = work_group_scan_inclusive_add(x) + 1000 * work_group_reduce_max((double)x);
                              r += 100000 * work_group_broadcast(x, 2, 7) + 10000000 * work_group_any(i == 70);)",
                           {9, 9});
  int sum = 0;
  for (int i = 0; i < 81; ++i)
    ASSERT_EQ(out[i], (sum += valueOf(i)) + 13000 + 100000 * valueOf(7 * 9 + 2) + 10000000) << i;
}

class Groups : public testing::Test, public Session {};

TEST_F(Groups, SumRealsInOneOrderWhateverTheWidth) {
  const std::string source =
      "kernel void k(global float* x) { x[get_global_id(0)] = work_group_scan_inclusive_add(x[get_global_id(0)]); }";
  std::vector<cl_float> vectorized(200);
  for (size_t i = 0; i < vectorized.size(); ++i) vectorized[i] = 1.0F / static_cast<float>(i * i % 31 + 3);
  std::vector<cl_float> emulated = vectorized;
  run(kernel(build(source, "-cl-std=CL3.0")), {{200}, {200}}, vectorized);
  run(kernel(build(source, "-cl-std=CL3.0 -cl-opt-disable")), {{200}, {200}}, emulated);
  EXPECT_EQ(vectorized, emulated);
}

TEST_F(Groups, TheLastAlongEachDimensionMayBeShort) {
  for (const std::string size : {"get_local_size(0) * get_local_size(1)", "work_group_reduce_add(1)",
                                 "(barrier(CLK_LOCAL_MEM_FENCE), get_local_size(0) * get_local_size(1))"})
    for (const size_t across : {size_t{16}, size_t{6}}) {
      std::vector<cl_int4> out(size_t{37} * 7);
      run(kernel(build(R"(kernel void k(global int4* out) {
                            out[get_global_linear_id()] = (int4)(SIZE, get_local_linear_id(), get_num_groups(0),
                                                                 get_group_id(0) * get_enqueued_local_size(0));
                          })",
                       "-cl-std=CL2.0 -D \"SIZE=" + size + '"')),
          {{37, 7}, {across, 3}, {5, 2}}, out);
      for (size_t y = 0; y < 7; ++y)
        for (size_t x = 0; x < 37; ++x) {
          const size_t width = std::min(across, 37 - x / across * across);
          ASSERT_THAT(out[y * 37 + x].s, testing::ElementsAre(width * (y < 6 ? 3 : 1), y % 3 * width + x % across,
                                                              (36 + across) / across, x / across * across))
              << size << " at " << x << ", " << y;
        }
    }
}

TEST(SubGroupOffers, OfDifferentSizesDoNotOverlap) {
  std::vector<cl_ulong> out(32);
  Session().run(R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global ulong* out) {
      uint l = get_local_id(0);
      if (l % 3 != 0) out[l] = sub_group_non_uniform_reduce_add(l);
      out[l] = sub_group_scan_exclusive_add((ulong)l);
    })",
                {{32}, {32}}, out);
  for (cl_uint lane = 0; lane < 32; ++lane) EXPECT_EQ(out[lane], lane * (lane - 1) / 2) << lane;
}

}  // namespace
}  // namespace weft::test
