// Correct code that looks faulty, each beside the slip that makes it so.
#include "check/fixture.hpp"

namespace weft::test {
namespace {

using Idioms = CheckFixture;

TEST_F(Idioms, APlainReadMaySeedACompareAndSwap) {
  run(R"(
    kernel void k(volatile global float* sum, volatile global int* most) {
      union { int bits; float real; } guess, next;
      do {
        guess.real = *sum;
        next.real = guess.real + 1;
      } while (atomic_cmpxchg((volatile global int*)sum, guess.bits, next.bits) != guess.bits);
      int seen = *most, expected;
      do {
        expected = seen;
        seen = atomic_cmpxchg(most, expected, max(expected, (int)get_global_id(0)));
      } while (seen != expected);
    })",
      {{64}, {16}}, ints(1), ints(1));
  run(R"(
    kernel void k(volatile global int* count, global int* out) {
      int guess = *count;  // ! data-race
      out[get_global_id(0)] = guess;
      atomic_cmpxchg(count, guess, guess + 1);  // ! data-race
    })",
      {{64}, {16}}, ints(1), ints(64));
}

TEST_F(Idioms, ASeedMayBeAUnionButTheExchangeMustBeHeeded) {
  run(R"(
    typedef union { int bits; float real; } Word;
    kernel void k(global Word* sum, global int* count) {
      Word guess, next;
      do {
        guess = *sum;
        next.real = guess.real + 1;
      } while (atomic_cmpxchg(&sum->bits, guess.bits, next.bits) != guess.bits);
      int seen = *count;  // ! data-race
      atomic_cmpxchg(count, seen, seen + 1);  // ! data-race
    })",
      {{64}, {16}}, ints(1), ints(1));
}

TEST_F(Idioms, ALockMustBeTested) {
  run(R"(
    kernel void k(global int* lock, global int* total) {
      atomic_cmpxchg(lock, 0, 1);
      *total += 1;  // ! data-race
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(lock, 0);
    })",
      {{4}, {1}}, ints(1), ints(1));
}

TEST_F(Idioms, AllMayStoreOneValueToLocalMemory) {
  run(R"(
    kernel void k(global int* out, int n) {
      local int table[4], late[4];
      for (int i = 0; i < n; ++i) table[i] = i;
      for (int i = 0; i < n; ++i) late[i] = get_local_id(0) == 5 ? 9 : i;  // ! data-race
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_local_id(0)] = table[3];
    })",
      {{8}, {8}}, ints(8), 4);
}

TEST_F(Idioms, AQuotientCountsOnlyWhereItIsUsed) {
  run(R"(
    kernel void k(global int4* out, int zero) {
      int4 divisors = (int4)(1, zero, 3, zero);
      out[0] = select(12 / divisors, 0, divisors == 0);
      out[1].xy = (12 / divisors).xz;
      int quotient = 12 / zero;
      if (zero != 0) out[2] = quotient;
      out[3] = select(12 / divisors, 0, divisors == 3);  // ! integer-division
    })",
      {{1}}, ints(16), 0);
}

TEST_F(Idioms, PaddingMayBeCopiedAsWords) {
  run(R"(
    typedef struct { char tag; long value; } Item;
    kernel void k(global int* out, global Item* items) {
      Item item;
      item.tag = 1;
      item.value = 2;
      for (int i = 0; i < 4; ++i) out[i] = ((int*)&item)[i];
      int spare;
      Item other = {1, spare * 2};
      *items = other;  // ! uninitialized
    })",
      {{1}}, ints(4), ints(4));
}

TEST_F(Idioms, APointerMayBeRebuiltFromIntegers) {
  std::vector<cl_int> out = ints(8);
  run(R"(
    kernel void k(global int* out) {
      uint2 halves = as_uint2((ulong)out);
      global int* again = (global int*)upsample(halves.y, halves.x);
      again[1] = 5;
      *(global int*)(((ulong)out + 15) & ~7UL) = 6;
      again[8] = 7;  // ! out-of-bounds
    })",
      {{1}}, out);
  EXPECT_THAT(out, ElementsAre(0, 5, 6, 0, 0, 0, 0, 0));
}

TEST_F(Idioms, AnUnsetValueIsTracedThroughLocalMemoryAndCopies) {
  const auto findings = run(R"(
    typedef struct { int first, second; } Pair;
    kernel void k(global int* blank, global int* out) {
      local Pair tile[4];
      int l = get_local_id(0);
      Pair pair = {l, blank[l]};
      tile[l] = pair;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[l] = tile[3 - l].second + 1;  // ! uninitialized
    })",
                            {{4}, {4}}, fresh(16), ints(4));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("before that, it is read here from element 3 of `blank`")));
}

TEST_F(Idioms, AskingForAnotherVendorsParameterIsNoFault) {
  constexpr cl_device_info kComputeCapabilityOfNvidia = 0x4000;
  size_t bytes = 0;
  EXPECT_EQ(clGetDeviceInfo(session.device(), kComputeCapabilityOfNvidia, 0, nullptr, &bytes), CL_INVALID_VALUE);
  EXPECT_THAT(takeFindings(), IsEmpty());
  clGetDeviceInfo(session.device(), CL_CONTEXT_DEVICES, 0, nullptr, &bytes);
  EXPECT_THAT(takeFindings(), ElementsAre(HasSubstr("clGetDeviceInfo returned CL_INVALID_VALUE")));
}

}  // namespace
}  // namespace weft::test
