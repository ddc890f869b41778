// The checker does not watch accesses that it proves apart, so a wrong proof would hide a race.
#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

// The element `start + x * ids[0] + y * ids[1] + group * ids[2] + turn * step`, for an x below `limit`.
struct Index {
  cl_int start;
  std::array<cl_int, 3> ids;
  cl_int step;
  cl_int limit;
  std::array<cl_int, 2> padding;
};

constexpr int kWidth = 8;
constexpr int kHeight = 3;
constexpr int kGroupWidth = 4;
constexpr int kTurns = 3;
constexpr int kElements = 1024;

constexpr const char* kSource = R"(
  #define AT(p) p.s0 + x * p.s1 + y * p.s2 + (int)get_group_id(0) * p.s3 + turn * p.s4
  kernel void k(SPACE int* data, global int* out, int8 to, int8 from) {
    int x = X, y = get_global_id(1), item = y * 8 + get_global_id(0), seen = 0;
    for (int turn = 0; turn < 3; ++turn) {
      if (x < to.s5) data[AT(to)] = item;
      if (x < from.s5) seen = data[AT(from)];
    }
  })";

class RaceProofs : public CheckFixture {
 protected:
  Index randomIndex() {
    const auto any = [&](std::initializer_list<cl_int> choices) { return choices.begin()[random() % choices.size()]; };
    return {kElements / 2 + any({0, 0, 0, 1, 2, 7, 8, 24, 100}),
            {any({1, 1, 1, 2, 3, -1, 0}), any({8, 8, 7, 24, 16, -8, 72}), any({0, 0, 4, 3, 12})},
            any({0, 0, 1, 24, 23, 8}),
            any({8, 8, 8, 7, 3, 1, 0})};
  }

  static bool races(const Index& to, const Index& from, bool isLocal, bool usesLocalId) {
    std::map<std::pair<int, int>, std::set<int>> users;  // by group, for local memory, and element
    std::set<std::pair<int, int>> written;
    for (int item = 0; item < kWidth * kHeight; ++item)
      for (int turn = 0; turn < kTurns; ++turn)
        for (const Index* index : {&to, &from}) {
          const int group = item % kWidth / kGroupWidth;
          const int x = item % (usesLocalId ? kGroupWidth : kWidth);
          const std::pair place(isLocal ? group : 0, index->start + x * index->ids[0] + item / kWidth * index->ids[1] +
                                                         group * index->ids[2] + turn * index->step);
          if (x >= index->limit) continue;
          users[place].insert(item);
          if (index == &to) written.insert(place);
        }
    return std::ranges::any_of(written, [&](const std::pair<int, int>& place) { return users[place].size() > 1; });
  }

  void compareWithDefinition(bool isLocal, bool usesLocalId) {
    const Owned<cl_kernel> kernel =
        compile(kSource, std::string(isLocal ? "-DSPACE=local" : "-DSPACE=global") +
                             (usesLocalId ? " -DX=get_local_id(0)" : " -DX=get_global_id(0)"));
    const Range range{{kWidth, kHeight}, {kGroupWidth, kHeight}};
    std::array<int, 2> rounds{};
    for (int round = 0; round < 400; ++round) {
      const Index to = randomIndex();
      Index from = random() % 3 == 0 ? randomIndex() : to;
      from.start = randomIndex().start;
      from.limit = randomIndex().limit;
      const uint64_t before = totalCount();
      isLocal ? session.run(kernel, range, Local{kElements * sizeof(cl_int)}, ints(1), to, from)
              : session.run(kernel, range, ints(kElements), ints(1), to, from);
      const bool expected = races(to, from, isLocal, usesLocalId);
      ASSERT_EQ(totalCount() != before, expected) << "in round " << round;
      ++rounds[expected];
    }
    EXPECT_GT(std::ranges::min(rounds), 20);
  }

  std::mt19937 random{5};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(RaceProofs, AgreeWithTheDefinitionInGlobalMemory) {
  compareWithDefinition(false, false);
  compareWithDefinition(false, true);
}

TEST_F(RaceProofs, AgreeWithTheDefinitionInLocalMemory) {
  compareWithDefinition(true, false);
  compareWithDefinition(true, true);
}

TEST_F(RaceProofs, AgreeWithTheDefinitionOnQuotientsAndBits) {
  constexpr int kItems = 48;
  using Parameters = std::array<cl_int, 8>;
  const auto any = [&](std::initializer_list<cl_int> choices) { return choices.begin()[random() % choices.size()]; };
  const auto place = [](const Parameters& p, int i) {
    return 256 + p[0] + i / p[1] * p[2] + i % p[1] * p[3] + ((i ^ p[4]) - i) + (i & p[5]) + ((i | p[6]) >> 1) * p[7];
  };
  for (const char* id : {"get_global_id(0)", "get_group_id(0)*get_local_size(0)+get_local_id(0)"}) {
    const Owned<cl_kernel> kernel = compile(R"(
      #define AT(p) 256 + p.s0 + i / p.s1 * p.s2 + i % p.s1 * p.s3 + ((i ^ p.s4) - i) + (i & p.s5) + ((i | p.s6) >> 1) * p.s7
      kernel void k(global int* data, int8 to, int8 from) {
        int i = ID, seen;
        data[AT(to)] = i;
        seen = data[AT(from)];
      })",
                                            std::string("-DID=") + id);
    std::array<int, 2> rounds{};
    for (int round = 0; round < 500; ++round) {
      const cl_int divisor = any({2, 4, 8, 6, 12, 16, 64});
      const Parameters to{0,
                          divisor,
                          any({divisor, divisor, divisor - 1, 2 * divisor, 1}),
                          any({1, 1, 1, 2, -1, 8}),
                          any({0, 0, 1, 4, 5}),
                          any({0, 0, 0, 1, 6, -4}),
                          any({0, 1, 8}),
                          any({0, 0, 0, 1})};
      Parameters from = to;
      from[random() % 8] += any({0, 0, 1, 100});
      bool expected = false;
      for (int one = 0; one < kItems; ++one)
        for (int other = 0; other < kItems; ++other)
          expected |= one != other && (place(to, one) == place(to, other) || place(to, one) == place(from, other));
      const uint64_t before = totalCount();
      session.run(kernel, {{kItems}, {8}}, ints(8192), to, from);
      ASSERT_EQ(totalCount() != before, expected) << "in round " << round;
      ++rounds[expected];
    }
    EXPECT_GT(std::ranges::min(rounds), 20);
  }
}

TEST_F(RaceProofs, TakeEachImagesOwnSize) {
  run(R"(
    kernel void k(read_only image2d_t wide, read_only image2d_t narrow, global int* out, global int* other) {
      int x = get_global_id(0), y = get_global_id(1);
      out[y * get_image_width(wide) + x] = x;
      other[y * get_image_dim(narrow).x + x] = x;  // ! data-race
      out[32 + y * get_image_height(wide) + x] = x;  // ! data-race
    })",
      {{8, 2}}, image({CL_R, CL_FLOAT}, 8, 7), image({CL_R, CL_FLOAT}, 7, 8), ints(64), ints(64));
}

TEST_F(RaceProofs, DoNotHoldForAnIndexThatWrapsRound) {
  run(R"(
    kernel void k(global int* bytes, global int* words, global int* masked, uint large) {
      uint i = get_global_id(0);
      bytes[(uchar)i] = i;  // ! data-race
      words[i * large * 2] = i;  // ! data-race
      masked[i & 511] = i;
      if (i < 2 || i - 2 > 1000) masked[512] = i;  // ! data-race
    })",
      {{512}}, ints(256), ints(1), ints(513), 1U << 31);
}

}  // namespace
}  // namespace weft::test
