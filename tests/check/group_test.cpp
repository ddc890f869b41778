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

TEST_F(Races, SpareOtherComponentsWhateverComputesTheSubscript) {
  run(R"(
    int lane(int i) { return i % 3; }
    kernel void k(global int4* four, global int3* three) {
      int i = get_global_id(0);
      four[i / 3][lane(i)] = four[i / 3][lane(i)] + four[i / 3][i < 3 ? i : i % 3];
      three[i / 3][i % 3] = three[i / 3][i % 3] + three[i / 3][lane(i)];
      if (i == 0) four[2].w = 1;  // ! data-race
      if (i == 1) four[0].w = four[2][lane(i) + 2];  // ! data-race
    })",
      {{6}}, ints(12), ints(8));
}

TEST_F(Races, CompareTheBytesThatAreStored) {
  run(R"(
    kernel void k(global int* same, global float3* point, global int* other, write_only image2d_t picture) {
      int i = get_global_id(0);
      if (i == 0) *same = 0x04030201;
      if (i == 1) ((global short*)same)[1] = 0x0403;
      if (i >= 2) ((global char*)same)[i - 2] = i - 1;
      if (i & 1) *point = (float3)(1, 1, 1); else *point = i / 8 + 1;
      write_imagef(picture, (int2)(0, 0), i + 1);
      write_imagef(picture, (int2)(1, 0), i / 255.0f);  // ! data-race
      other[0] = i * 1021;  // ! data-race
      if (i == 0) other[1] = 0x04030201;  // ! data-race
      if (i == 1) ((global char*)other)[7] = 3;  // ! data-race
      if (i == 0) other[2] = 1;  // ! data-race
      other[2] = 2;  // ! data-race
    })",
      {{6}}, ints(1), ints(4), ints(3), image({CL_R, CL_UNORM_INT8}, 2, 1));
}

TEST_F(Races, AreFoundWhereEachByteOfAWordHasItsOwner) {
  run(R"(
    kernel void k(global uchar* out) {
      local uchar bytes[4];
      int l = get_local_id(0);
      bytes[l] = l;  // ! data-race
      out[l] = bytes[l];
      if (l == 3) out[l] = bytes[0];  // ! data-race
    })",
      {{4}, {4}}, ints(1));
}

// Three work-items in each of two groups make two accesses in each of two epochs, all to one word.
TEST_F(Races, AgreeWithTheDefinitionOnRandomStores) {
  struct Step {
    cl_int bytes;  // 0 for no access
    cl_int offset;
    cl_int value;  // of each byte; negative for a read
  };
  constexpr int kSteps = 4;
  constexpr int kGroupSize = 3;
  const Owned<cl_kernel> kernel = compile(R"(
    #define ACCESS(T) if (step.x == sizeof(T)) { \
      global T* at = (global T*)(word + step.y); \
      if (step.z < 0) out[i] += *at; else *at = step.z * 0x01010101; }
    kernel void k(constant int* plan, global char* word, global int* out) {
      int i = get_global_id(0);
      for (int turn = 0; turn < 4; ++turn) {
        int3 step = vload3(4 * i + turn, plan);
        ACCESS(char) ACCESS(short) ACCESS(int)
        if (turn == 1) barrier(CLK_GLOBAL_MEM_FENCE);
      }
    })");
  const auto race = [](const std::vector<Step>& plan, int a, int b) {
    const bool overlap = std::max(plan[a].offset, plan[b].offset) <
                         std::min(plan[a].offset + plan[a].bytes, plan[b].offset + plan[b].bytes);
    const bool pastBarrier = a / kSteps / kGroupSize == b / kSteps / kGroupSize && a % kSteps / 2 != b % kSteps / 2;
    return overlap && a / kSteps != b / kSteps && !pastBarrier && plan[a].value != plan[b].value;
  };
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed)
  std::array<int, 2> racyPlans{};
  int missed = 0;
  for (int round = 0; round < 600; ++round) {
    const bool mixesWidths = round % 2 != 0;
    std::vector<Step> plan(size_t{2} * kGroupSize * kSteps);
    for (Step& step : plan) {
      if (random() % 5 != 0) continue;
      step.bytes = mixesWidths ? 1 << random() % 3 : 4;
      step.offset = static_cast<cl_int>(random() % 4) / step.bytes * step.bytes;
      step.value = std::array{-1, 2, 1, 1, 1, 1, 1, 1}[random() % 8];
    }
    bool races = false;
    for (int a = 0; a < std::ssize(plan); ++a)
      for (int b = 0; b < a; ++b) races |= race(plan, a, b);
    const uint64_t before = totalCount();
    session.run(kernel, {{size_t{2} * kGroupSize}, {kGroupSize}}, plan, ints(1), ints(size_t{2} * kGroupSize));
    const bool isFound = totalCount() != before;
    ASSERT_TRUE(isFound == races || (races && mixesWidths)) << "round " << round;
    racyPlans[mixesWidths] += races;
    missed += races && !isFound;
  }
  EXPECT_THAT(racyPlans, testing::Each(AllOf(testing::Gt(100), testing::Lt(250))));
  EXPECT_LE(missed, racyPlans[1] / 50);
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

TEST_F(Barriers, MustBeReachedInTheSameIterationOfEachLoop) {
  EXPECT_THAT(run(R"(kernel void k() {
                       for (int i = 0; i < 2; ++i)
                         if (i == get_local_id(0) / 3) barrier(CLK_LOCAL_MEM_FENCE);  // ! barrier-divergence
                     })",
                  {{4}, {4}}),
              ElementsAre(HasSubstr("work-item (3, 0, 0) of the same group is in another turn")));
  run(R"(void meet() { barrier(CLK_LOCAL_MEM_FENCE); }  // ! barrier-divergence
         kernel void k() {
           int rows = get_local_id(0) ? 2 : 3;
           for (int row = 0; row < rows; ++row)
             for (int column = 0; column < 6 / rows; ++column) meet();
         })",
      {{4}, {4}});
  run(R"(kernel void k() {
           int step = get_local_id(0), last = step + 4;
           while (step < last) {
             if (++step & 1) continue;
             barrier(CLK_LOCAL_MEM_FENCE);  // ! barrier-divergence
           }
         })",
      {{4}, {4}});
  run(R"(kernel void k() {
           int l = get_local_id(0), tries = 0, rounds = 0;
           for (int i = l; i < l + 4; ++i) {
             for (int j = 0; j < l; ++j) continue;
             if ((i - l) & 1) continue;
             barrier(CLK_LOCAL_MEM_FENCE);
           }
         again:
           if (++tries <= l) goto again;
           barrier(CLK_LOCAL_MEM_FENCE);
           tries = 0;
           if (++rounds < 3) goto again;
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
  expect(
      "if (l == 1) e = async_work_group_copy(tile, data, 4, 0);  // ! async-copy\n"
      "wait_group_events(1, &e);  // ! async-copy");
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
