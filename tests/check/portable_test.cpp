// warp, progress and overflow, which WEFT_CHECK must name.
#include <climits>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using Portable = CheckFixture;

TEST_F(Portable, SaysHowManyWorkItemsMustRunInStep) {
  for (const int width : {4, 32, 64}) {
    const std::string source = R"(
      kernel void k(global int* out, int mask) {
        volatile local int ring[128];
        int l = get_local_id(0);
        ring[l] = l;  // ! warp
        out[l] = ring[l ^ mask];  // ! warp
      })";
    EXPECT_THAT(run(source, {{128}, {128}}, ints(128), width - 1),
                Contains(HasSubstr("only if " + std::to_string(width) + " work-items run in step")));
  }
}

TEST_F(Portable, SparesWhatABarrierOrders) {
  run(R"(
    kernel void k(global int* out) {
      local int ring[64];
      int l = get_local_id(0);
      ring[l] = l;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = ring[l ^ 3];
    })",
      {{64}, {64}}, ints(64));
}

TEST_F(Portable, FindsALockThatLanesOfOneWarpTake) {
  const auto findings = run(R"(
    kernel void k(global int* lock, global int* count) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}  // ! progress
      atomic_inc(count);
      atomic_xchg(lock, 0);
    })",
                            {{8}, {8}}, ints(1), ints(1));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("of the same warp")));
}

TEST_F(Portable, SparesALockOfLeadersAndOneReleasedInItsLoop) {
  run(R"(
    kernel void k(global int* one, global int* other, global int* count) {
      if (get_local_id(0) == 0) {
        while (atomic_xchg(one, 1) != 0) {}
        atomic_xchg(one, 0);
      }
      for (bool done = false; !done;)
        if (atomic_cmpxchg(other, 0, 1) == 0) {
          atomic_inc(count);
          done = true;
          atomic_xchg(other, 0);
        }
    })",
      {{64}, {32}}, ints(1), ints(1), ints(1));
}

TEST_F(Portable, FindsTicketLocksAndThoseOfC11) {
  const std::string source = R"(
    kernel void k(global int* tickets, global atomic_int* lock) {
      int own = atomic_inc(tickets), free = 0;
      while (atomic_add(tickets + 1, 0) != own) {}  // ! progress
      atomic_inc(tickets + 1);
      while (!atomic_compare_exchange_strong(lock, &free, 1)) free = 0;  // ! progress
      atomic_store(lock, 0);
    })";
  run(source, {{8}, {8}}, ints(2), ints(1));
}

TEST_F(Portable, SparesLoopsThatRetryOnlyAfterLosing) {
  run(R"(
    kernel void k(global int* most) {
      for (int own = get_global_id(0), seen = 0, now; seen < own; seen = now)
        if ((now = atomic_cmpxchg(most, seen, own)) == seen) break;
    })",
      {{32}, {32}}, ints(1));
}

TEST_F(Portable, FindsGroupsThatWaitForGroups) {
  const auto findings = run(R"(
    kernel void k(volatile global int* done) {
      int group = get_group_id(0);
      if (group > 0) while (atomic_add(done + group - 1, 0) == 0) {}  // ! progress
      atomic_xchg(done + group, 1);  // ! progress
    })",
                            {{4}, {1}}, ints(4));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("another group writes")));
}

TEST_F(Portable, SparesGroupsThatDrawTheirNumbers) {
  run(R"(
    kernel void k(volatile global int* done, global int* next) {
      int group = atomic_inc(next);
      if (group > 0) while (atomic_add(done + group - 1, 0) == 0) {}
      atomic_xchg(done + group, 1);
    })",
      {{4}, {1}}, ints(4), ints(1));
}

TEST_F(Portable, FindsOverflowsWhoseValuesAreUsed) {
  const auto findings = run(R"(
    kernel void k(global long* out, int most, float real) {
      out[0] = most + 1;  // ! overflow
      out[1] = (long)most * most * 4;  // ! overflow
      out[2] = mul24(most, 2);  // ! overflow
      out[3] = (uchar)real;  // ! overflow
      out[4] = convert_int2((float2)(1, real * 1e9f)).y;  // ! overflow
    })",
                            {{1}}, zeros(40), INT_MAX, 300.0f);
  EXPECT_THAT(findings, AllOf(Contains(HasSubstr("the sum does not fit an int")),
                              Contains(HasSubstr("the product does not fit a long")), Contains(HasSubstr("24 bits")),
                              Contains(HasSubstr("the range of uchar"))));
}

TEST_F(Portable, SparesOverflowsThatAreDefinedOrDropped) {
  run(R"(
    kernel void k(global long* out, int most, float real) {
      int next = most + 1;
      out[0] = most < 100 ? next : 0;
      out[1] = (uint)most * 4;
      out[2] = convert_uchar_sat(real);
      out[3] = (uchar)(real - 44.5f) + mul24(-(most >> 8) - 1, 2);
    })",
      {{1}}, zeros(32), INT_MAX, 300.0f);
}

}  // namespace
}  // namespace weft::test
