#include <gmock/gmock.h>
#include <sys/mman.h>

#include <map>
#include <numeric>
#include <span>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;

Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// One page between two that fault.
class FencedPage {
 public:
  static constexpr size_t kBytes = 4096;

  FencedPage()
      : mapping_(static_cast<cl_uchar*>(mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(bytes().data(), kBytes, PROT_READ | PROT_WRITE);
  }
  FencedPage(const FencedPage&) = delete;
  ~FencedPage() { munmap(mapping_, 3 * kBytes); }

  std::span<cl_uchar> bytes() const { return {mapping_ + kBytes, kBytes}; }

 private:
  cl_uchar* mapping_;
};

class Memory : public testing::Test, public Session {};

TEST_F(Memory, AnUnsignedIndexMayWrapInAnInactiveLane) {
  Ints out(40, -1);
  run(R"(kernel void k(global const int* in, global int* out) {
           uint i = get_global_id(0);
           if (i > 0) out[i - 1] = in[i - 1];
         })",
      {{40}}, counting(40), out);
  Ints expected = counting(40);
  expected.back() = -1;
  EXPECT_EQ(out, expected);
}

TEST_F(Memory, ANarrowIndexMayWrapBetweenTwoLanes) {
  Ints out(32);
  run("kernel void k(global int* in, global int* out) { out[get_global_id(0)] = in[(uchar)(get_global_id(0) + 251)]; }",
      {{32}}, counting(512), out);
  for (int i = 0; i < 32; ++i) EXPECT_EQ(out[i], (i + 251) % 256);
}

TEST_F(Memory, InactiveLanesNeverTouchPastHostMemory) {
  for (const auto& [type, bytes] : {std::pair{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"ulong", 8}, {"uint4", 16}}) {
    const FencedPage page;
    const Owned<cl_mem> memory(
        clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, FencedPage::kBytes, page.bytes().data(), nullptr));
    const cl_int count = FencedPage::kBytes / bytes;
    const auto bump = kernel(build(R"(kernel void k(global T* data, int count) {
                                        int i = (int)get_global_id(0) - 3;
                                        if (i >= 0 && i < count) data[i] += (T)0x0101010101010101;
                                      })",
                                   std::string("-w -D T=") + type));
    run(bump, {{static_cast<size_t>(count) + 10}}, memory, count);
    EXPECT_THAT(std::vector(page.bytes().begin(), page.bytes().end()), testing::Each(1)) << type;
  }
}

TEST_F(Memory, AClampedIndexMayStepOverElements) {
  for (const int step : {2, 3, 4}) {
    Ints out(100);
    run(kernel(build(R"(kernel void k(global const int* in, global int* out) {
                          int i = get_global_id(0);
                          if (i % 7 != 3) out[i] = in[STEP * clamp(i - 5, 0, 80) + 1];
                        })",
                     "-D STEP=" + std::to_string(step))),
        {{100}}, counting(80 * step + 2), out);
    for (int i = 0; i < 100; ++i) EXPECT_EQ(out[i], i % 7 == 3 ? 0 : step * std::clamp(i - 5, 0, 80) + 1) << step;
  }
}

TEST_F(Memory, GatheredPixelsEndWhereHostMemoryDoes) {
  const FencedPage page;
  std::iota(page.bytes().begin(), page.bytes().end(), 0);
  const Owned<cl_mem> memory(
      clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, FencedPage::kBytes, page.bytes().data(), nullptr));
  Ints out(64);
  run(R"(kernel void k(global const uchar* in, global int* out) {
           int i = get_global_id(0);
           uchar3 pixel = vload3(0, in + 4093 - i * i);
           out[i] = pixel.x + pixel.y * 256 + pixel.z * 65536;
         })",
      {{64}}, memory, out);
  for (int i = 0; i < 64; ++i) {
    const std::span pixel = page.bytes().subspan(4093 - i * i, 3);
    EXPECT_EQ(out[i], pixel[0] + pixel[1] * 256 + pixel[2] * 65536);
  }
}

TEST_F(Memory, ShortVectorsOfEveryLengthKeepTheirOrder) {
  for (const int length : {2, 3, 4, 8, 16})
    for (const auto& [type, bytes] : {std::pair{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"ulong", 8}}) {
      const std::string n = std::to_string(length);
      const size_t size = static_cast<size_t>(length) * bytes;
      std::vector<cl_uchar> in(37 * size);
      std::iota(in.begin(), in.end(), 0);
      std::vector<cl_uchar> same(in.size());
      std::vector<cl_uchar> shuffled(in.size());
      run(kernel(build(R"(kernel void k(global const T* in, global T* same, global T* shuffled) {
                            int i = get_global_id(0);
                            STORE(LOAD(i, in), i, same);
                            STORE(LOAD(i * i % 37, in), i * 2 % 37, shuffled);
                          })",
                       std::string("-D T=")
                           .append(type)
                           .append(" -D LOAD=vload")
                           .append(n)
                           .append(" -D STORE=vstore")
                           .append(n))),
          {{37}}, std::as_const(in), same, shuffled);
      EXPECT_EQ(same, in) << type << length;
      for (size_t i = 0; i < 37; ++i)
        EXPECT_TRUE(std::equal(&in[i * i % 37 * size], &in[i * i % 37 * size] + size, &shuffled[i * 2 % 37 * size]))
            << type << length;
    }
}

TEST_F(Memory, AComponentOutOfRangeLeavesItsNeighboursAlone) {
  std::vector<cl_float> in;
  for (int i = 0; i < 64; ++i) in.insert(in.end(), {i % 2 != 0 ? -40000.0F : 3e9F, static_cast<float>(i)});
  for (const auto& [type, bytes] : {std::pair{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}}) {
    std::vector<cl_uchar> out(in.size() * bytes);
    run(kernel(build(R"(kernel void k(global const float2* in, global T* out) {
                          int i = get_global_id(0);
                          vstore2((T2)((T)in[i].x, (T)in[i].y), i, out);
                        })",
                     std::string("-D T=").append(type).append(" -D T2=").append(type).append("2"))),
        {{64}}, std::as_const(in), out);
    for (size_t i = 0; i < 64; ++i) EXPECT_EQ(out[(2 * i + 1) * bytes], i) << type;
  }
}

TEST_F(Memory, AStridedStoreLeavesTheGapsAlone) {
  Ints out(64, -1);
  run("kernel void k(global int* out) { out[2 * get_global_id(0) + 1] = get_global_id(0); }", {{32}}, out);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(out[i], i % 2 != 0 ? i / 2 : -1);
}

TEST_F(Memory, PrivateArraysMayBeReadAsBytesAndChosenAtRunTime) {
  Ints out(27);
  run(R"(kernel void k(global int* out, int n) {
           int id = get_global_id(0), words[6], a[4], b[4];
           for (int i = 0; i < n; i++) words[i] = (id + i) << 8;
           for (int i = 0; i < n - 2; i++) a[i] = b[i] = 0;
           int* chosen = id & 1 ? a : b;
           chosen[id % 4] = ((uchar*)words)[id % 6 * 4 + 1];
           out[id] = a[id % 4] - b[id % 4];
         })",
      {{27}}, out, 6);
  for (int id = 0; id < 27; ++id) EXPECT_EQ(out[id], (id + id % 6) * (id % 2 != 0 ? 1 : -1));
}

TEST_F(Memory, EachWorkItemChangesItsOwnCopyOfAStructArgument) {
  Ints out(24);
  run(R"(typedef struct { int cells[3]; } Cells;
         kernel void k(Cells given, global int* out) {
           int id = get_global_id(0);
           given.cells[id % 3] += id;
           out[id] = given.cells[0] + given.cells[1] + given.cells[2];
         })",
      {{24}}, std::array<cl_int, 3>{100, 200, 300}, out);
  for (int id = 0; id < 24; ++id) EXPECT_EQ(out[id], 600 + id);
}

TEST_F(Memory, AtomicsGiveEachLaneItsOwnTicket) {
  Ints tickets(96);
  Ints next(1);
  run(R"(kernel void k(global int* tickets, global int* next) {
           local int taken;
           if (get_local_id(0) == 0) taken = 0;
           barrier(CLK_LOCAL_MEM_FENCE);
           tickets[get_group_id(0) * 24 + atomic_inc(&taken)] = atomic_inc(next);
         })",
      {{96}, {24}}, tickets, next);
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, counting(96));
}

TEST_F(Memory, LanesThatShareACounterActAsIfInTurn) {
  Ints starts(50, -1);
  Ints cells{0, 1000, -1, 0, -99, 99};
  run(R"(kernel void k(global int* starts, global int* cells) {
           int id = get_global_id(0);
           if (id % 3 == 0) return;
           starts[id] = atomic_add(cells, id);
           atomic_sub(cells + 1, id);
           atomic_and(cells + 2, ~(1 << id % 9));
           atomic_xor(cells + 3, id);
           atomic_max(cells + 4, -id);
           atomic_min(cells + 5, id + 5);
         })",
      {{50}}, starts, cells);
  std::map<int, int> lengthAt;
  int parity = 0;
  for (int id = 0; id < 50; ++id)
    if (id % 3 != 0) {
      lengthAt[starts[id]] = id;
      parity ^= id;
    }
  int end = 0;
  for (const auto [start, length] : lengthAt) EXPECT_EQ(start, std::exchange(end, end + length));
  EXPECT_EQ(cells, (Ints{817, 1000 - 817, ~0b110110110, parity, -1, 6}));
}

TEST_F(Memory, NeighbouringAccessesKeepTheirOrderWhenArgumentsOverlap) {
  const auto mix = kernel(build(R"(kernel void k(global int* a, global int* b) {
                                     int i = 4 * get_global_id(0);
                                     a[i] = b[i + 3] + 1;
                                     int kept = a[i + 1];
                                     a[i + 1] = b[i] * 2;
                                     a[i + 2] = a[i] + kept + b[i + 1];
                                     a[i + 3] = b[i + 2];
                                   })"));
  for (const bool same : {false, true}) {
    Ints expected = counting(128);
    const Ints other = counting(128);
    const Ints& b = same ? expected : other;
    for (size_t i = 0; i < 128; i += 4) {
      expected[i] = b[i + 3] + 1;
      const int kept = std::exchange(expected[i + 1], b[i] * 2);
      expected[i + 2] = expected[i] + kept + b[i + 1];
      expected[i + 3] = b[i + 2];
    }
    Ints actual = counting(128);
    const Owned<cl_mem> first = buffer(actual.data(), 512);
    const Owned<cl_mem> second = buffer(actual.data(), 512);
    run(mix, {{32}}, first, same ? first : second);
    check(clEnqueueReadBuffer(queue(), first.get(), CL_TRUE, 0, 512, actual.data(), 0, nullptr, nullptr));
    EXPECT_EQ(actual, expected) << same;
  }
}

TEST_F(Memory, RowsOfAnyLengthAreWalkedWhole) {
  const auto walk = kernel(build(R"(kernel void k(global const int* in, global int* sums, global int* copy, int n) {
                                      int id = get_global_id(0), even = 0, ragged = 0;
                                      for (int i = 0; i < n; i++) even = even * 3 % 1001 + in[id * n + i];
                                      for (int i = id * n; i < id * n + id % (n + 1); i++) ragged = in[i] - ragged;
                                      for (int i = 0; i < n; i++) copy[id * n + i] = -in[id * n + i];
                                      sums[id] = even - ragged;
                                    })"));
  for (const int n : {0, 1, 4, 7, 77}) {
    const Ints in = counting(21 * n + 1);
    Ints sums(21);
    Ints copy(in.size(), 1);
    run(walk, {{21}}, in, sums, copy, n);
    for (int id = 0; id < 21; ++id) {
      int expected = 0;
      for (int i = 0; i < n; ++i) expected = expected * 3 % 1001 + in[id * n + i];
      int ragged = 0;
      for (int i = 0; i < id % (n + 1); ++i) ragged = in[id * n + i] - ragged;
      EXPECT_EQ(sums[id], expected - ragged) << n;
    }
    for (int i = 0; i <= 21 * n; ++i) EXPECT_EQ(copy[i], i < 21 * n ? -i : 1) << n;
  }
}

TEST_F(Memory, ComputedIndicesReadRightHoweverFarApartTheyLie) {
  for (const auto& [type, bytes] : {std::pair{"uchar", 1}, {"ushort", 2}, {"uint", 4}}) {
    const auto resample = kernel(build(R"(kernel void k(global const T* in, global int* out, float step) {
                                            int id = get_global_id(0), i = 400 + (int)(id * step);
                                            if (id % 32 < 21) out[id] = (uchar)in[i] - 3 * (uchar)in[i + 1];
                                            out[64 + id] = (uchar)in[i + 9];
                                          })",
                                       std::string("-D T=") + type));
    std::vector<cl_uchar> in(size_t{800} * bytes, 0xff);
    const auto at = [](int i) { return i * 7 % 251; };
    for (int i = 0; i < 800; ++i) in[static_cast<size_t>(i) * bytes] = at(i);
    for (const float step : {0.0F, 0.375F, -0.75F, 1.0F, 1.125F, 2.125F, -4.5F}) {
      Ints out(128);
      run(resample, {{64}}, std::as_const(in), out, step);
      for (int id = 0; id < 64; ++id) {
        const int i = 400 + static_cast<int>(static_cast<float>(id) * step);
        EXPECT_EQ(out[id], id % 32 < 21 ? at(i) - 3 * at(i + 1) : 0) << type << ' ' << step;
        EXPECT_EQ(out[64 + id], at(i + 9)) << type << ' ' << step;
      }
    }
  }
}

TEST_F(Memory, ASharedDivisorDividesExactly) {
  const auto divide = kernel(build(R"(kernel void k(global const int* in, global int4* out, int d) {
                                        int n = in[get_global_id(0)];
                                        out[get_global_id(0)] = (int4)(n / d, n % d, (uint)n / d, (ushort)n / (ushort)d);
                                      })"));
  for (const int d : {1, -1, 3, 7, -49, 641, 65535, 1000003, INT32_MAX}) {
    Ints in;
    for (const int multiple : {0, d, -d, INT32_MAX / d * d, -INT32_MAX / d * d, 65535 / d * d})
      for (const int nudge : {-1, 0, 1})
        in.push_back(std::clamp<int64_t>(int64_t{multiple} + nudge, -INT32_MAX, INT32_MAX));
    std::vector<std::array<cl_int, 4>> out(in.size());
    run(divide, {{in.size()}}, std::as_const(in), out, d);
    for (size_t i = 0; i < in.size(); ++i)
      EXPECT_THAT(out[i], testing::ElementsAre(in[i] / d, in[i] % d, static_cast<int>(static_cast<cl_uint>(in[i]) / d),
                                               static_cast<cl_ushort>(in[i]) / static_cast<cl_ushort>(d)))
          << in[i] << " / " << d;
  }
}

TEST_F(Memory, ALaunchTooLargeForTheCachesStoresAtAnyAlignment) {
  constexpr size_t kItems = size_t{1} << 23;
  const auto number =
      kernel(build("kernel void k(global int* out, int shift) { out[get_global_id(0) + shift] = get_global_id(0); }"));
  const Ints expected = counting(kItems);
  for (const int shift : {0, 3}) {
    Ints out(kItems + shift);
    run(number, {{kItems}}, out, shift);
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), out.begin() + shift)) << shift;
  }
}

TEST_F(Memory, OffsetsPastFourGigabytesDoNotWrap) {
  constexpr size_t kBytes = (size_t{1} << 32) + 4096;
  cl_ulong limit = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, nullptr));
  if (limit < kBytes) GTEST_SKIP() << "the machine has too little memory";
  const Owned<cl_mem> huge(clCreateBuffer(context(), 0, kBytes, nullptr, nullptr));
  run("kernel void k(global uchar* p) { p[get_global_id(0)] = 1; p[(1UL << 32) + get_global_id(0)] = 2; }", {{64}},
      huge);
  Ints out(32);
  run(R"(kernel void k(global const uchar* p, global int* out, uint start) {
           uint i = get_global_id(0);
           out[i] = p[(ulong)(start + i) + 16];
         })",
      {{32}}, huge, out, cl_uint{0xfffffffb});
  for (int i = 0; i < 32; ++i) EXPECT_EQ(out[i], i < 5 ? 2 : 1);
}

}  // namespace
}  // namespace weft::test
