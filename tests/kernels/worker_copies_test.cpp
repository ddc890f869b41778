// Atomics whose results are unused go to a copy for each worker, in launches as long as these.
#include <gmock/gmock.h>

#include <bit>
#include <numeric>
#include <thread>

#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Words = std::vector<cl_uint>;

constexpr cl_uint kItems = 1 << 16;

std::string kernelOf(const std::string& parameters, const std::string& body) {
  return "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
         "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
         "kernel void k(" +
         parameters + ") { uint id = get_global_id(0); " + body + " }";
}

class WorkerCopies : public testing::Test, public Session {
 protected:
  // One buffer for each operation. The last element of each is never touched.
  template <class T>
  void checkIntegers(const std::string& type) {
    using Unsigned = std::make_unsigned_t<T>;
    const std::vector<T> start{5, static_cast<T>(-77), 0, std::numeric_limits<T>::max(), 1234};
    std::vector got(6, start);
    const std::string pointer = "global " + type + "* ";
    run(kernelOf(pointer + "sum," + pointer + "low," + pointer + "high," + pointer + "all," + pointer + "any," +
                     pointer + "odd",
                 type + R"( x = id * 0x9e3779b97f4a7c15ul, bit = x & 0x1001001001; uint i = id * id / 8 % 4;
                 atom_add(sum + i, x); atom_inc(sum); atom_dec(sum + 1);
                 if (id % 3 == 0) return;
                 atom_sub(sum + 2, x); atom_min(low + i, x); atom_max(high + i, x);
                 atom_and(all + i, ~bit); atom_or(any + i, bit); atom_xor(odd + i, x);)"),
        {{kItems}}, got[0], got[1], got[2], got[3], got[4], got[5]);
    std::vector wanted(6, start);
    const auto add = [&](size_t i, Unsigned x) { wanted[0][i] = static_cast<Unsigned>(wanted[0][i]) + x; };
    for (cl_uint id = 0; id < kItems; ++id) {
      const auto x = static_cast<T>(id * 0x9e3779b97f4a7c15UL);
      const auto bit = static_cast<T>(x & 0x1001001001);
      const cl_uint i = id * id / 8 % 4;
      add(i, x), add(0, 1), add(1, -1);
      if (id % 3 == 0) continue;
      add(2, -static_cast<Unsigned>(x));
      wanted[1][i] = std::min(wanted[1][i], x);
      wanted[2][i] = std::max(wanted[2][i], x);
      wanted[3][i] &= ~bit;
      wanted[4][i] |= bit;
      wanted[5][i] ^= x;
    }
    EXPECT_EQ(got, wanted) << type;
  }
};

TEST_F(WorkerCopies, EveryIntegerUpdateIsMerged) {
  checkIntegers<cl_int>("int");
  checkIntegers<cl_uint>("uint");
  checkIntegers<cl_long>("long");
  checkIntegers<cl_ulong>("ulong");
}

// Ones that are added to 2^24 singly are rounded away, so this also shows that they went to a copy.
TEST_F(WorkerCopies, EverySpellingOfARealSumUsesThem) {
  constexpr float kLarge = 1 << 24;
  for (const std::string sum : {
           "union { uint i; float f; } old, next; do { old.f = *p; next.f = old.f + x; }"
           "while (atomic_cmpxchg(bits, old.i, next.i) != old.i);",
           "uint seen = *bits, old; do { old = seen; seen = atomic_cmpxchg(bits, old, as_uint(x + as_float(old))); }"
           "while (old != seen);",
           "float seen = *p, old; do { old = seen; seen = as_float(atomic_cmpxchg(bits, as_uint(old), as_uint(old + "
           "x))); } while (old != seen);",
           "float old = *p, next = old + x; while (atomic_cmpxchg(bits, as_uint(old), as_uint(next)) != as_uint(old))"
           "{ old = *p; next = old + x; }",
           "uint old = *bits, seen; while ((seen = atomic_cmpxchg(bits, old, as_uint(as_float(old) + x))) != old) old "
           "= seen;",
           "for (;;) { float old = *p; if (atomic_cmpxchg(bits, as_uint(old), as_uint(old - -x)) == as_uint(old)) "
           "break; }",
           "for (bool done = false; !done;) { uint old = *bits;"
           "done = atomic_cmpxchg(bits, old, as_uint(as_float(old) + x * x)) == old; }",
           "uint old; do old = atomic_or(bits, 0); while (atomic_cmpxchg((global uint*)&sums[id % 2], old,"
           "as_uint(as_float(old) + ones[id % 2])) != old);",
           "float old; do old = sums[id % 2];"
           "while (atomic_cmpxchg((global uint*)sums + id % 2, as_uint(old), as_uint(old + x)) != as_uint(old));",
           "volatile global atomic_float* sum = (volatile global atomic_float*)p; float old = atomic_load(sum);"
           "while (!atomic_compare_exchange_weak(sum, &old, old + x)) {}",
           "float old = 0; while (!atomic_compare_exchange_strong((volatile global atomic_float*)p, &old, old + x)) {}",
           "while ((x = atomic_xchg(p, atomic_xchg(p, 0.0f) + x)) != 0.0f) {}",
       }) {
    std::vector<float> sums(2, kLarge);
    const std::vector<float> ones(2, 1);
    run(kernelOf("global float* sums, global const float* ones",
                 "volatile global float* p = &sums[id % 2]; volatile global uint* bits = (volatile global uint*)p;"
                 "float x = ones[id / 2 % 2];" +
                     sum),
        {{kItems}, {64}}, sums, ones);
    EXPECT_THAT(sums, Each(kLarge + kItems / 2.0F)) << sum;
  }
}

TEST_F(WorkerCopies, AnOldValueThatFeedsTheNextUpdateIsKept) {
  const auto after = [&](const std::string& update) {
    Words words{2, 10, 20};
    run(kernelOf("global uint* words, uint rounds",
                 "uint old = 0, at = 0, step = 1; for (uint round = 0; round < rounds; round++) {" + update + "}"),
        {{1}}, words, cl_uint{2});
    return words;
  };
  const std::string add = "do old = words[at]; while (atomic_cmpxchg(words + at, old, old + step) != old);";
  EXPECT_THAT(after(add + "step = old; at++;"), ElementsAre(3, 12, 20));
  EXPECT_THAT(after(add + "at = old;"), ElementsAre(3, 10, 21));
  EXPECT_THAT(after("old = words[round]; uint next = old + step;"
                    "while (atomic_cmpxchg(words + round, old, next) != old) { old = words[round]; next = old + step; }"
                    "step = next;"),
              ElementsAre(3, 13, 20));
}

TEST_F(WorkerCopies, InactiveLanesChangeNothing) {
  constexpr cl_uint kRow = 64;
  constexpr cl_uint kRows = 1024;
  std::vector<cl_int> columns(kRow, INT32_MAX);
  std::vector<cl_ulong> fields(3 * kRow, UINT64_MAX);
  auto wantedColumns = columns;
  auto wantedFields = fields;
  run(kernelOf("global int* columns, global ulong* fields", R"(uint row = get_global_id(1);
        if (id > 2 && (id * 7 + row) % 5 < 2) {
          atomic_min(columns + (id - 3), row + id);
          atom_and(fields + id * id % 64 * 3 + 1, ~(1ul << id));
        })"),
      {{kRow, kRows}}, columns, fields);
  for (cl_uint row = 0; row < kRows; ++row) {
    for (cl_uint id = 3; id < kRow; ++id) {
      if ((id * 7 + row) % 5 >= 2) continue;
      wantedColumns[id - 3] = std::min<cl_int>(wantedColumns[id - 3], row + id);
      wantedFields[id * id % 64 * 3 + 1] &= ~(cl_ulong{1} << id);
    }
  }
  EXPECT_EQ(columns, wantedColumns);
  EXPECT_EQ(fields, wantedFields);
}

TEST_F(WorkerCopies, UntouchedRealsKeepTheirBits) {
  constexpr cl_ulong kSignallingNan = 0x7ff0000000000123;
  constexpr auto kMinusZero = std::bit_cast<cl_ulong>(-0.0);
  std::vector<cl_ulong> sums{std::bit_cast<cl_ulong>(0.5), kMinusZero, kMinusZero, kSignallingNan};
  run(kernelOf("volatile global ulong* sums", R"(for (int i = 0; i < 2; i++) {
        ulong old;
        if (id % 4 != 0) do old = sums[i]; while (atom_cmpxchg(sums + i, old, as_ulong(as_double(old) + (1 - i))) != old);
      })"),
      {{kItems}}, sums);
  EXPECT_THAT(sums, ElementsAre(std::bit_cast<cl_ulong>(0.5 + 0.75 * kItems), 0, kMinusZero, kSignallingNan));
}

TEST_F(WorkerCopies, AKernelThatCanSeeTheBufferSeesItsOwnUpdates) {
  for (const std::string look : {
           "seen[id] = atomic_inc(counts);",
           "seen[id] = *(volatile global uint*)counts;",
           "seen[id] = *(volatile global uint*)(id > 1000000 ? seen : counts);",
           "global uint* table[3] = {counts, counts, seen}; seen[id] = *(volatile global uint*)table[id % 2];",
           "seen[id] = *(volatile global uint*)((ulong)counts + id / 1000000);",
       }) {
    Words counts(1);
    Words seen(kItems);
    run(kernelOf("global uint* counts, global uint* seen", "atomic_inc(counts);" + look), {{kItems}}, counts, seen);
    EXPECT_EQ(std::ranges::count(seen, 0), 0) << look;
  }
}

TEST_F(WorkerCopies, SoDoesOneThatGetsItTwice) {
  const cl_uint zero = 0;
  const Owned<cl_mem> counts = buffer(&zero, sizeof zero);
  Words seen(kItems);
  run(kernelOf("global uint* counts, volatile global uint* same, global uint* seen",
               "atomic_inc(counts); seen[id] = *same;"),
      {{kItems}}, counts, counts, seen);
  EXPECT_EQ(std::ranges::count(seen, 0), 0);
}

TEST_F(WorkerCopies, UpdatesOfTwoKindsOrWidthsStayApart) {
  Words mixed(2);
  Words widths{0, 0, UINT32_MAX, 0};
  run(kernelOf(
          "global uint* mixed, global uint* widths",
          "atomic_inc(mixed); atomic_max(mixed + 1, id); atomic_inc(widths); atom_inc((global ulong*)widths + 1);"),
      {{kItems}}, mixed, widths);
  EXPECT_THAT(mixed, ElementsAre(kItems, kItems - 1));
  EXPECT_THAT(widths, ElementsAre(kItems, 0, kItems - 1, 1));
}

TEST_F(WorkerCopies, OneVariantServesBuffersOfAnySizeAndNone) {
  const auto count = kernel(build(kernelOf("global uint* a, global uint* b, uint size",
                                           "if (a) atomic_inc(a + id % size); atomic_add(b + id % size, 2);")));
  for (const cl_uint size : {16, 1 << 22, 1024, 1, 4096}) {
    Words a(size);
    Words b(size);
    run(count, {{kItems}}, a, b, size);
    run(count, {{kItems}}, cl_mem{}, b, size);
    EXPECT_EQ(std::reduce(a.begin(), a.end()), kItems) << size;
    EXPECT_EQ(std::reduce(b.begin(), b.end()), 4 * kItems) << size;
  }
}

TEST_F(WorkerCopies, AddingZeroJustOutsideIsHarmless) {
  Words grid(1024);
  run(kernelOf("global uint* grid", "int i = (int)(id % 2048) - 512; atomic_add(grid + i, i >= 0 && i < 1024);"),
      {{kItems}}, grid);
  EXPECT_THAT(grid, Each(kItems / 2048));
}

TEST_F(WorkerCopies, LaunchesOnTwoQueuesLoseNothing) {
  constexpr cl_uint kLaunches = 50;
  Words counts(256);
  const Owned<cl_mem> shared = buffer(counts.data(), counts.size() * sizeof(cl_uint));
  const auto program = build(kernelOf("global uint* counts", "atomic_inc(counts + id % 256);"));
  const auto launchMany = [&] {
    const Owned<cl_command_queue> own(clCreateCommandQueue(context(), device(), 0, nullptr));
    const auto count = kernel(program);
    cl_mem handle = shared.get();
    check(clSetKernelArg(count.get(), 0, sizeof handle, &handle));
    const size_t items = kItems;
    for (cl_uint launch = 0; launch < kLaunches; ++launch)
      check(clEnqueueNDRangeKernel(own.get(), count.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    check(clFinish(own.get()));
  };
  std::thread other(launchMany);
  launchMany();
  other.join();
  check(clEnqueueReadBuffer(queue(), shared.get(), CL_TRUE, 0, counts.size() * sizeof(cl_uint), counts.data(), 0,
                            nullptr, nullptr));
  EXPECT_THAT(counts, Each(2 * kLaunches * kItems / 256));
}

}  // namespace
}  // namespace weft::test
