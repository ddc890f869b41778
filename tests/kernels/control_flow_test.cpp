#include <gmock/gmock.h>

#include <climits>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;

template <class Function>
Ints tabulate(int count, Function function) {
  Ints values;
  for (int i = 0; i < count; ++i) values.push_back(function(i));
  return values;
}

class ControlFlow : public testing::Test, public Session {};
class Barriers : public testing::Test, public Session {};

TEST_F(ControlFlow, EachLaneKeepsTheValueItLeftALoopWith) {
  Ints out(101);
  run(R"(kernel void k(global int* out) {
           int n = get_global_id(0) + 1, steps = 0;
           for (; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
           out[get_global_id(0)] = steps;
         })",
      {{101}}, out);
  EXPECT_EQ(out, tabulate(101, [](int i) {
              int steps = 0;
              for (int n = i + 1; n != 1; ++steps) n = n % 2 != 0 ? 3 * n + 1 : n / 2;
              return steps;
            }));
}

TEST_F(ControlFlow, JumpsIntoAndOutOfLoops) {
  Ints out(48);
  run(R"(kernel void k(global int* out) {
           int id = get_global_id(0), sum = 0, left = id % 4;
           if (id & 1) goto second;
         first:
           sum += 100;
         second:
           for (int i = 0; i < 5; i++) { if (i == id % 7) goto next; sum++; }
         next:
           if (left-- > 0) goto first;
           out[id] = sum;
         })",
      {{48}}, out);
  EXPECT_EQ(out, tabulate(48, [](int id) { return (id % 4 + 1) * (100 + std::min(id % 7, 5)) - id % 2 * 100; }));
}

TEST_F(ControlFlow, UniformWorkOnADeadPathDoesNotRun) {
  Ints out(32);
  run(R"(kernel void k(global int* out, global int* null, int zero) {
           int id = get_global_id(0);
           if (out[id] != 0) { out[id] = *null / zero; for (;;) {} }
           out[id] = id;
         })",
      {{32}}, out, cl_mem{}, 0);
  EXPECT_EQ(out, tabulate(32, [](int id) { return id; }));
}

TEST_F(ControlFlow, DivisionIsExactAndNeverTraps) {
  const Ints dividends{INT_MIN, INT_MAX, INT_MAX - 1, -7, 7, 5, INT_MIN, 1 << 30, 0};
  const Ints divisors{-1, 1, INT_MAX, 2, -2, 0, 3, 7, 0};
  Ints quotients(9);
  Ints remainders(9);
  run(R"(kernel void k(global int* a, global int* b, global int* q, global uint* r) {
           int i = get_global_id(0);
           q[i] = a[i] / b[i];
           r[i] = (uint)a[i] % (uint)b[i];
         })",
      {{9}}, dividends, divisors, quotients, remainders);
  for (const int i : {1, 2, 3, 4, 6, 7}) {
    EXPECT_EQ(quotients[i], dividends[i] / divisors[i]);
    EXPECT_EQ(static_cast<cl_uint>(remainders[i]),
              static_cast<cl_uint>(dividends[i]) % static_cast<cl_uint>(divisors[i]));
  }
}

TEST_F(ControlFlow, ASpinLockMakesProgress) {
  Ints state(2);
  run(R"(kernel void k(volatile global int* state) {
           while (atomic_cmpxchg(state, 0, 1) != 0) {}
           state[1] += 1;
           atomic_xchg(state, 0);
         })",
      {{300}}, state);
  EXPECT_EQ(state, (Ints{0, 300}));
}

TEST_F(ControlFlow, WorkItemFunctionsAgreeForEveryShape) {
  const auto ids = kernel(build(R"(kernel void k(global int* out) {
    size_t index = 0;
    int right = get_work_dim() == 3 && get_global_id(3) == 0 && get_local_size(7) == 1;
    for (int d = 2; d >= 0; d--) {
      size_t id = get_global_id(d) - get_global_offset(d);
      right &= id == get_group_id(d) * get_local_size(d) + get_local_id(d) && get_local_id(d) < get_local_size(d);
      right &= get_global_size(d) == get_num_groups(d) * get_local_size(d);
      index = index * get_global_size(d) + id;
    }
    out[index] += right;
  })"));
  // More shapes than a kernel gets variants for, so the generic one runs too.
  for (size_t x = 1; x <= 40; ++x) {
    const size_t y = x % 3 == 0 ? 8 : 1;
    Ints out(x * 3 * y * 2 * 2);
    run(ids, {{x * 3, y * 2, 2}, {x, y, 1}, {x % 2 * 5, 0, x % 4 == 0 ? size_t{1} << 33 : 0}}, out);
    EXPECT_THAT(out, testing::Each(1)) << x;
  }
}

TEST_F(Barriers, InLoopsBranchesAndHelpersAtAnyGroupSize) {
  const auto rotate = kernel(build(R"(
    __attribute__((noinline)) int pass(local int* ring, int value) {
      ring[get_local_id(0)] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = ring[(get_local_id(0) + 1) % get_local_size(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      return value;
    }
    kernel void k(global int* out, local int* ring, int rounds) {
      int value = get_global_id(0);
      for (int r = 0; r < rounds; r++) if (r != 1) value = pass(ring, value); else value += 1000;
      out[get_global_id(0)] = value;
    })"));
  for (const int size : {1, 5, 8, 16, 33, 256}) {
    const size_t group = size;
    Ints out(3 * group);
    run(rotate, {{3 * group}, {group}}, out, Local{group * sizeof(cl_int)}, 4);
    EXPECT_EQ(out, tabulate(3 * size, [&](int id) { return 1000 + id / size * size + (id + 3) % size; }));
  }
}

TEST_F(Barriers, WorkItemsThatReturnedEarlyAreNotWaitedFor) {
  Ints out(64, -1);
  run(R"(kernel void k(global int* out, int n) {
           local int cells[64];
           int id = get_local_id(0);
           if (id >= n) return;
           cells[id] = id;
           barrier(CLK_LOCAL_MEM_FENCE);
           out[id] = cells[n - 1 - id];
         })",
      {{64}, {64}}, out, 21);
  EXPECT_EQ(out, tabulate(64, [](int id) { return id < 21 ? 20 - id : -1; }));
}

TEST_F(Barriers, AnEarlyReturnIsSeenPastAnInnerBranch) {
  Ints out(64, -1);
  run(R"(kernel void k(global int* out, int n) {
           local int cells[64];
           int id = get_local_id(0);
           if (id >= n) return;
           if (id & 1) cells[id] = id; else atomic_xchg(&cells[id], id);
           barrier(CLK_LOCAL_MEM_FENCE);
           out[id] = cells[n - 1 - id];
         })",
      {{64}, {64}}, out, 21);
  EXPECT_EQ(out, tabulate(64, [](int id) { return id < 21 ? 20 - id : -1; }));
}

TEST_F(Barriers, ALoopMayEndOnAFlagInLocalMemory) {
  Ints out(40);
  run(R"(kernel void k(global int* out) {
           local int busy;
           int left = get_local_id(0), rounds = 0;
           for (;; rounds++) {
             if (get_local_id(0) == 0) busy = 0;
             barrier(CLK_LOCAL_MEM_FENCE);
             if (left-- > 0) busy = 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             if (!busy) break;
             barrier(CLK_LOCAL_MEM_FENCE);
           }
           out[get_global_id(0)] = rounds;
         })",
      {{40}, {20}}, out);
  EXPECT_THAT(out, testing::Each(19));
}

TEST_F(Barriers, RestrictDoesNotHideAnotherWorkItemsStore) {
  Ints out(32);
  run(R"(kernel void k(global int* restrict out) {
           int id = get_local_id(0);
           out[id] = 1;
           barrier(CLK_GLOBAL_MEM_FENCE);
           out[31 - id] = 2;
           barrier(CLK_GLOBAL_MEM_FENCE);
           out[id] *= 10;
         })",
      {{32}, {32}}, out);
  EXPECT_THAT(out, testing::Each(20));
}

TEST_F(Barriers, LargePrivateArraysSurviveInLargeGroups) {
  Ints out(1024);
  run(R"(kernel void k(global int* out, int step) {
           int table[4096], id = get_global_id(0), sum = 0;
           for (int i = 0; i < 4096; i += step) table[i] = id;
           barrier(CLK_LOCAL_MEM_FENCE);
           for (int i = 0; i < 4096; i += step) sum += table[(i + id * step) % 4096];
           out[id] = sum;
         })",
      {{1024}, {1024}}, out, 512);
  EXPECT_EQ(out, tabulate(1024, [](int id) { return 8 * id; }));
}

}  // namespace
}  // namespace weft::test
