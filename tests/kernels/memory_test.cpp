#include <gmock/gmock.h>
#include <sys/mman.h>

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
