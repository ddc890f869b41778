// The results of kernels that the cost model rearranges. Under WEFT_TUNING=always each reaches its transformation.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Words = std::vector<cl_uint>;

cl_uint nextRandom(cl_uint state) { return state * 1664525 + 1013904223; }

Words noise(size_t count) {
  Words words(count);
  cl_uint state = 1;
  for (cl_uint& word : words) word = (state = nextRandom(state)) >> 8;
  return words;
}

class Tuning : public testing::Test, public Session {};

TEST_F(Tuning, LanesAlongAnyDimensionSeeTheirOwnIds) {
  const auto program = build(R"(kernel void k(global uint* out) {
    uint x = get_global_id(0) - 3, y = get_global_id(1) - 1, z = get_global_id(2) - 6;
    out[(x * get_global_size(1) + y) * get_global_size(2) + z] +=
        1 + get_local_id(1) + 10 * get_local_id(2) + 100 * get_group_id(0) + 1000 * get_group_id(1) +
        100000 * get_group_id(2);
  })");
  for (const Range& range : {Range{{6, 35, 1}, {2, 5, 1}, {3, 1, 6}}, Range{{4, 6, 48}, {4, 2, 8}, {3, 1, 6}}}) {
    Words wanted;
    for (size_t x = 0; x < range.global[0]; ++x)
      for (size_t y = 0; y < range.global[1]; ++y)
        for (size_t z = 0; z < range.global[2]; ++z)
          wanted.push_back(1 + y % range.local[1] + 10 * (z % range.local[2]) + 100 * (x / range.local[0]) +
                           1000 * (y / range.local[1]) + 100000 * (z / range.local[2]));
    Words got(wanted.size());
    run(kernel(program), range, got);
    EXPECT_EQ(got, wanted);
  }
}

// Each worker has fewer groups than a vector has lanes.
TEST_F(Tuning, AFewLongGroupsRunOnceEach) {
  const auto program = build(R"(kernel void k(global uint* out) {
    local uint table[40];
    uint group = get_group_id(0), sum = 0;
    for (uint i = 0; i < 40; i++) table[i] = group * i;
    for (uint round = 0; round < 100 + group; round++)
      for (uint i = 0; i < 40; i++) sum += table[i] ^ round;
    out[group] += sum;
  })");
  for (cl_uint groups = 1; groups <= 50; ++groups) {
    Words wanted(groups + 1);
    for (cl_uint group = 0; group < groups; ++group)
      for (cl_uint round = 0; round < 100 + group; ++round)
        for (cl_uint i = 0; i < 40; ++i) wanted[group] += group * i ^ round;
    Words got(wanted.size());
    run(kernel(program), {{groups}, {1}}, got);
    EXPECT_EQ(got, wanted);
  }
}

// The number of groups leaves the last vector part empty, and neighbouring groups pass different numbers of barriers.
TEST_F(Tuning, EachGroupKeepsItsOwnLocalMemory) {
  constexpr size_t kGroups = 531;
  constexpr size_t kItems = 6;
  const Words in = noise(kGroups * kItems);
  Words got(in.size());
  run(R"(kernel void k(global const uint* in, global uint* out, local ulong* wide) {
    local uchar bytes[6];
    local uint total;
    uint i = get_local_id(0), id = get_global_id(0);
    if (get_group_id(0) % 7 == 3) return;
    bytes[i] = in[id];
    wide[i] = (ulong)in[id] << 20;
    if (i == 0) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 1; step <= get_group_id(0) % 6; step++) {
      if (i == step) wide[i] += wide[i - 1] + bytes[5 - i];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    atomic_add(&total, bytes[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = total + (uint)wide[5 - i] + ((local ushort*)wide)[4 * i + 2];
  })",
      {{in.size()}, {kItems}}, in, got, Local{kItems * sizeof(cl_ulong)});
  Words wanted(in.size());
  for (size_t group = 0; group < kGroups; ++group) {
    if (group % 7 == 3) continue;
    const cl_uint* own = &in[group * kItems];
    std::array<cl_ulong, kItems> wide{};
    cl_uint total = 0;
    for (size_t i = 0; i < kItems; ++i) {
      wide[i] = cl_ulong{own[i]} << 20;
      total += own[i] & 255;
    }
    for (size_t i = 1; i <= group % 6; ++i) wide[i] += wide[i - 1] + (own[5 - i] & 255);
    for (size_t i = 0; i < kItems; ++i) wanted[group * kItems + i] = total + wide[5 - i] + (wide[i] >> 32 & 0xffff);
  }
  EXPECT_EQ(got, wanted);
}

cl_uint walk(cl_uint id) {
  if (id % 11 == 4) return 0;
  std::array<cl_uint, 4> visits{id};
  cl_uint state = id;
  for (cl_uint steps = 0; steps < 50; ++steps) {
    state = nextRandom(state);
    if (state >> 27 == 0) return steps + 1;
    if (state >> 27 == 1) break;
    visits[state >> 20 & 3] += steps;
  }
  return visits[id % 4] * 100 + visits[0];
}

TEST_F(Tuning, ARefilledLaneStartsAfreshAndRunsEachWorkItemOnce) {
  const auto program = build(R"(kernel void k(global uint* out) {
    uint id = get_global_id(0), state = id, visits[4] = {id};
    if (id % 11 == 4) return;
    for (uint steps = 0; steps < 50; steps++) {
      state = state * 1664525 + 1013904223;
      if (state >> 27 == 0) { out[id] += steps + 1; return; }
      if (state >> 27 == 1) break;
      visits[state >> 20 & 3] += steps;
    }
    out[id] += visits[id % 4] * 100 + visits[0];
  })");
  for (const cl_uint items : {3, 4096, 5003}) {
    Words got(items + 40);
    Words wanted = got;
    for (cl_uint id = 0; id < items; ++id) wanted[id] = walk(id);
    run(kernel(program), {{items}}, got);
    EXPECT_EQ(got, wanted) << items;
  }
}

// The counts lie on both sides of what the buffer of factors holds, at every width.
TEST_F(Tuning, ManySumsSurviveStripsAndBarriers) {
  constexpr cl_uint kItems = 32;
  const auto program = build(R"(kernel void k(global const uint* in, global uint* out, uint count) {
    local uint tile[32];
    uint id = get_local_id(0), sums[36] = {id};
    for (uint round = 0; round < count % 3 + 1; round++) {
      tile[id] = in[round * 32 + id];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint i = 0; i < count; i++) {
        #pragma unroll
        for (int s = 0; s < 36; s++) sums[s] += in[i + id + s / 6 * 50] * tile[(i + s % 6) % 32];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int s = 0; s < 36; s++) out[s * 32 + id] = sums[s];
  })");
  const Words in = noise(1024);
  for (const cl_uint count : {0, 1, 27, 28, 47, 48, 49, 96, 97, 401}) {
    Words wanted(size_t{36} * kItems);
    std::iota(wanted.begin(), wanted.begin() + kItems, 0);
    for (cl_uint place = 0; place < wanted.size(); ++place) {
      const cl_uint s = place / kItems;
      for (cl_uint round = 0; round < count % 3 + 1; ++round)
        for (cl_uint i = 0; i < count; ++i)
          wanted[place] += in[i + place % kItems + s / 6 * 50] * in[round * 32 + (i + s % 6) % 32];
    }
    Words got(wanted.size());
    run(kernel(program), {{kItems}, {kItems}}, in, got, count);
    EXPECT_EQ(got, wanted) << count;
  }
}

TEST_F(Tuning, SumsInNestedLoopsDoNotShareTheirFactors) {
  constexpr cl_uint kCount = 7;
  const Words in = noise(128);
  Words got(64);
  run(R"(kernel void k(global const uint* in, global uint* out, uint count) {
    uint id = get_global_id(0), a = 1, b = 2;
    for (uint i = 0; i < count; i++) {
      uint c = i, d = id;
      for (uint j = 0; j < count; j++) { c += in[id + i + j]; d ^= in[id + 2 * j]; }
      a += c * d;
      b ^= c + d;
    }
    out[id] = a + 3 * b;
  })",
      {{got.size()}}, in, got, kCount);
  for (cl_uint id = 0; id < got.size(); ++id) {
    cl_uint a = 1;
    cl_uint b = 2;
    for (cl_uint i = 0; i < kCount; ++i) {
      cl_uint c = i;
      cl_uint d = id;
      for (cl_uint j = 0; j < kCount; ++j) {
        c += in[id + i + j];
        d ^= in[id + 2 * j];
      }
      a += c * d;
      b ^= c + d;
    }
    EXPECT_EQ(got[id], a + 3 * b) << id;
  }
}

// The steps are so long that the prefetches of the last iterations lie far outside the buffer.
TEST_F(Tuning, PrefetchesPastTheEndOfAPathAreHarmless) {
  const Words in = noise(4096);
  Words got(50);
  run(R"(kernel void k(global const uint* in, global uint* out, int count) {
    uint id = get_global_id(0), sum = 0;
    float place = id, step = id % 2 ? 1e9f : id * 0.25f;
    for (int i = id % 2 ? count - 1 : 0; i < count; i++, place += step) sum += in[(int)place];
    out[id] = sum;
  })",
      {{got.size()}}, in, got, cl_int{30});
  for (cl_uint id = 0; id < got.size(); ++id) {
    cl_uint sum = 0;
    for (cl_uint i = 0; i < (id % 2 != 0 ? 1 : 30); ++i) sum += in[id + i * id / 4];
    EXPECT_EQ(got[id], sum) << id;
  }
}

TEST_F(Tuning, ClampedAndMirroredIndicesStayInTheTile) {
  constexpr int kItems = 24;
  const Words in = noise(kItems);
  const auto program = build(R"(kernel void k(global const uint* in, global uint* out, int shift) {
    local uint words[24];
    local uchar bytes[24];
    int i = get_local_id(0), mirrored = abs(i + shift);
    bytes[i] = words[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    mirrored = mirrored > 23 ? 46 - mirrored : mirrored;
    out[i] = words[clamp(i + shift, 0, 23)] + 3 * words[mirrored] + 5 * bytes[clamp(i - shift, 0, 23)];
  })");
  for (const cl_int shift : {-20, -3, -1, 0, 2, 5, 23}) {
    Words wanted;
    for (int i = 0; i < kItems; ++i)
      wanted.push_back(in[std::clamp(i + shift, 0, 23)] + 3 * in[23 - std::abs(23 - std::abs(i + shift))] +
                       5 * (in[std::clamp(i - shift, 0, 23)] & 255));
    Words got(kItems);
    run(kernel(program), {{kItems}, {kItems}}, in, got, shift);
    EXPECT_EQ(got, wanted) << shift;
  }
}

TEST_F(Tuning, AScaledQuotientOfTheIdIsRightAtAnyOffset) {
  const Words in = noise(64);
  const auto program = build(R"(kernel void k(global const uint* in, global uint* out) {
    uint id = get_global_id(0);
    out[id - get_global_offset(0)] = in[id / 16 * 4] + 3 * in[id / 8 * 2] + id / 4 * 2;
  })");
  for (const size_t offset : {0, 5}) {
    Words wanted;
    for (size_t id = offset; id < offset + 128; ++id)
      wanted.push_back(in[id / 16 * 4] + 3 * in[id / 8 * 2] + id / 4 * 2);
    Words got(wanted.size());
    run(kernel(program), {{got.size()}, {}, {offset}}, in, got);
    EXPECT_EQ(got, wanted) << offset;
  }
}

// The range leaves the last vector part empty, and the second load's lanes are not neighbours.
template <class T>
void expectComponentsKeptApart(Session& session, const std::string& type, size_t components) {
  constexpr size_t kItems = 61;
  std::vector<T> in;
  for (const cl_uint word : noise(3 * kItems * components)) in.push_back(static_cast<T>(word % 20));
  std::vector<T> wanted;
  for (size_t id = 0; id < kItems; ++id)
    for (size_t part = 0; part < components; ++part) {
      T sum = in[id * components + part];
      for (size_t tap = 0; tap < id % 3; ++tap)
        sum += static_cast<T>(in[(2 * id + tap) * components + part] * (tap + 2));
      wanted.push_back(id % 5 == 0 ? 0 : sum);
    }
  std::vector<T> got(wanted.size());
  const auto program = session.build(R"(kernel void k(global const V* in, global V* out) {
    uint id = get_global_id(0);
    V sum = in[id];
    for (uint tap = 0; tap < id % 3; tap++) sum += in[2 * id + tap] * (T)(tap + 2);
    if (id % 5 != 0) out[id] = sum;
  })",
                                     "-D T=" + type + " -D V=" + type + std::to_string(components));
  session.run(Session::kernel(program), {{kItems}}, in, got);
  EXPECT_EQ(got, wanted) << type << components;
}

TEST_F(Tuning, ShortVectorsInMemoryOrderKeepTheirComponentsApart) {
  for (const size_t components : {2, 4, 8}) {
    expectComponentsKeptApart<cl_uchar>(*this, "uchar", components);
    expectComponentsKeptApart<cl_short>(*this, "short", components);
    expectComponentsKeptApart<cl_float>(*this, "float", components);
    expectComponentsKeptApart<cl_double>(*this, "double", components);
  }
}

// Rows of different lengths run lane by lane, where LLVM vectorizes the loop.
TEST_F(Tuning, AnIndexThatGoesRoundARingStaysInIt) {
  const Words in = noise(1024);
  Words got(32);
  run(R"(kernel void k(global const uint* in, global uint* out) {
    uint id = get_global_id(0), sum = 0;
    for (uint i = 0, count = in[id] % 200; i < count; i++) sum += in[i + id * 8 + 250] * in[i % 32];
    out[id] = sum;
  })",
      {{got.size()}}, in, got);
  for (cl_uint id = 0; id < got.size(); ++id) {
    cl_uint sum = 0;
    for (cl_uint i = 0; i < in[id] % 200; ++i) sum += in[i + id * 8 + 250] * in[i % 32];
    EXPECT_EQ(got[id], sum) << id;
  }
}

// Adding 1.5 * 2^23 rounds to a whole number, unless the compiler cancels it against the subtraction.
TEST_F(Tuning, AVolatileRealKeepsItsRoundingUnderRelaxedMath) {
  for (const char* options : {"", "-cl-fast-relaxed-math"}) {
    std::vector<float> values(32, 2.75F);
    run(kernel(build(R"(float kept(float x) { volatile float copy = x; return copy; }
      kernel void k(global float* p) {
        p[get_global_id(0)] = kept(p[get_global_id(0)] + 12582912.0f) - 12582912.0f;
      })",
                     options)),
        {{values.size()}}, values);
    EXPECT_EQ(values, std::vector<float>(32, 3)) << options;
  }
}

}  // namespace
}  // namespace weft::test
