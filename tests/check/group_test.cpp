// data-race, barrier-divergence and async-copy.
#include <random>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using Races = CheckFixture;
using Barriers = CheckFixture;
using AsyncCopies = CheckFixture;

TEST_F(Races, ShowBothAccessesWhicheverComesFirst) {
  for (const std::string neighbour : {"1", "0"}) {
    const auto findings = run("#define READER " + neighbour + R"(
      kernel void k(global int* data, global int* out) {
        if (get_global_id(0) == READER) *out = data[2];  // ! data-race
        if (get_global_id(0) != READER) data[2] = 5;  // ! data-race
      })",
                              {{2}}, ints(4), ints(1));
    EXPECT_THAT(findings, ElementsAre(AllOf(HasSubstr("element 2 of `data`"), HasSubstr("other_work_item"))));
  }
}

TEST_F(Races, NeedTheRightFenceAndTheSameGroup) {
  run(R"(
    kernel void k(global int* near, global int* far, global int* out) {
      local int ring[8];
      int l = get_local_id(0), g = get_global_id(0);
      ring[l] = l;  // ! data-race
      near[g] = g;
      far[g] = g;  // ! data-race
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[g] = near[g ^ 1];
      out[g] += ring[l ^ 1];  // ! data-race
      out[g] += far[g ^ 8];  // ! data-race
    })",
      {{64}, {8}}, ints(64), ints(64), ints(64));
}

TEST_F(Races, SpareAtomicsNeighboursAndEqualStores) {
  run(R"(
    kernel void k(global int* total, global uchar* bytes, global int2* pairs, global int* flag, global int* last) {
      int i = get_global_id(0);
      atomic_add(total, i);
      bytes[i] += 1;
      if (i & 1) pairs[i / 2].x += 1; else pairs[i / 2][1 - i % 2] += 2;
      *flag = 1;
      *last = i;  // ! data-race
    })",
      {{4096}}, ints(1), ints(1024), ints(4096), ints(1), ints(1));
}

TEST_F(Races, AreSeenThroughAliasesAndInImages) {
  const Owned<cl_mem> whole = zeros(256);
  run(R"(kernel void k(global const int* in, global int* out, write_only image2d_t picture) {
           int i = get_global_id(0);
           out[i] = in[i + 33];  // ! data-race
           write_imagef(picture, (int2)(i / 2, 0), 1);
           write_imagef(picture, (int2)(i / 2, 1), i);  // ! data-race
         })",
      {{8}}, whole, part(whole, 128, 128), image({CL_R, CL_FLOAT}, 4, 2));
}

// Each work-item makes at most one access in each of three epochs, to one of two words.
TEST_F(Races, AgreeWithTheDefinitionOnRandomPlans) {
  enum Action { None, Read, Write, Atomic };
  constexpr int kItems = 8;
  constexpr int kGroupSize = 4;
  constexpr int kEpochs = 3;
  const Owned<cl_kernel> kernel = compile(R"(
    kernel void k(constant int* plan, global int* words, global int* out) {
      int i = get_global_id(0), sum = 0;
      for (int epoch = 0; epoch < 3; ++epoch) {
        int step = plan[epoch * 8 + i], action = step / 2;
        global int* word = words + step % 2;
if (action == 1) sum += *word;
        if (action == 2) *word = epoch * 8 + i;
        if (action == 3) atomic_inc(word);
        barrier(CLK_GLOBAL_MEM_FENCE);
      }
      out[i] = sum;
    })");
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  int racyPlans = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<cl_int> plan(kItems * kEpochs);
    for (cl_int& step : plan) {
      const unsigned roll = random() % 48;
      step = 2 * (roll < 1 ? Write : roll < 2 ? Atomic : roll < 4 + round % 3 * 8U ? Read : None) + random() % 2;
    }
    bool races = false;
    for (int a = 0; a < kItems * kEpochs; ++a)
      for (int b = 0; b < a; ++b) {
        const bool touchOneWord = plan[a] / 2 != None && plan[b] / 2 != None && plan[a] % 2 == plan[b] % 2;
        const bool ordered = a / kItems != b / kItems && a % kItems / kGroupSize == b % kItems / kGroupSize;
        races |= touchOneWord && !ordered && (plan[a] != plan[b] || plan[a] / 2 == Write);
      }
    const uint64_t before = totalCount();
    session.run(kernel, {{kItems}, {kGroupSize}}, plan, ints(2), ints(kItems));
    ASSERT_EQ(totalCount() != before, races) << testing::PrintToString(plan);
    racyPlans += races;
  }
  EXPECT_GT(racyPlans, 50);
  EXPECT_LT(racyPlans, 250);
}

TEST_F(Barriers, MustBeReachedByTheWholeGroupAlike) {
  run(R"(kernel void k() {
           for (int i = 0; i < get_group_id(0); ++i) barrier(CLK_LOCAL_MEM_FENCE);
         })",
      {{16}, {4}});
  EXPECT_THAT(run(R"(kernel void k() {
                       for (int i = 0; i <= get_local_id(0) / 3; ++i)
                         barrier(CLK_LOCAL_MEM_FENCE);  // ! barrier-divergence
                     })",
                  {{4}, {4}}),
              ElementsAre(HasSubstr("work-item (0, 0, 0) of the same group returns")));
  run(R"(kernel void k() {
           if (get_local_id(0) == 2) barrier(CLK_LOCAL_MEM_FENCE);  // ! barrier-divergence
           barrier(CLK_LOCAL_MEM_FENCE);  // ! barrier-divergence
         })",
      {{4}, {4}});
}

TEST_F(AsyncCopies, MayOverlapWithWorkOnOtherMemory) {
  std::vector<cl_int> data(64);
  for (size_t i = 0; i < data.size(); ++i) data[i] = static_cast<cl_int>(i);
  std::vector<cl_int> out = ints(16);
  run(R"(
    kernel void k(global const int* in, global int* out) {
      local int tiles[2][8], sums[8];
      int l = get_local_id(0), sum = 0;
      in += 32 * get_group_id(0);
      event_t next = async_work_group_copy(tiles[0], in, 8, 0);
      for (int step = 0; step < 4; ++step) {
        wait_group_events(1, &next);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (step < 3) next = async_work_group_copy(tiles[~step & 1], in + 8 * step + 8, 8, 0);
        sum += tiles[step & 1][7 - l];
      }
      sums[l] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      out += get_group_id(0);
      event_t last = async_work_group_strided_copy(out, sums, 4, 2, 0);
      async_work_group_strided_copy(out + 8, sums + 4, 4, 2, last);
      wait_group_events(1, &last);
    })",
      {{16}, {8}}, data, out);
  EXPECT_EQ(out[0], 7 + 15 + 23 + 31);
  EXPECT_EQ(out[15], 32 + 40 + 48 + 56);
}

TEST_F(AsyncCopies, BelongToTheWholeGroupAndMustBeAwaited) {
  const std::string start =
      "kernel void k(global int* data) { local int tile[4]; int l = get_local_id(0); event_t e = 0;\n";
  const auto expect = [&](const std::string& body) { run(start + body + "\n}", {{4}, {4}}, ints(8)); };
  expect("async_work_group_copy(tile, data, 4, 0);  // ! async-copy");
  expect("e = async_work_group_copy(tile, data, l, 0);  // ! async-copy\n wait_group_events(1, &e);");
  expect("if (l == 1) e = async_work_group_copy(tile, data, 4, 0);  // ! async-copy\n wait_group_events(1, &e);");
  expect(R"(e = async_work_group_copy(tile, data, 4, 0);  // ! async-copy
            data[l + 3] = 1;  // ! async-copy
            wait_group_events(1, &e);)");
  expect("e = async_work_group_copy(data, tile, 4, 0);  // ! uninitialized\n wait_group_events(1, &e);");
  expect(R"(tile[l] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            tile[l] = l;  // ! data-race
            e = async_work_group_copy(data, tile, 4, 0);  // ! data-race
            wait_group_events(1, &e);)");
}

}  // namespace
}  // namespace weft::test
