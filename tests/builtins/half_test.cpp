// Arithmetic on halves, which most CPUs do in float.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "elementwise.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using In = const Operands&;

Number rounded(Number exact) { return kHalf.round(exact); }
uint16_t bitsOf(Number value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(value))); }

std::vector<Case> operations() {
  const auto of = [](const char* expression, Number (*reference)(In)) {
    return Case{expression, kHalf, {kHalf, kHalf, kHalf}, reference};
  };
  return {
      of("a + b - c", [](In x) { return rounded(rounded(x.a + x.b) - x.c); }),
      of("a * b * c", [](In x) { return rounded(rounded(x.a * x.b) * x.c); }),
      of("-(a / b) / c", [](In x) { return rounded(-rounded(x.a / x.b) / x.c); }),
      of("sqrt(fabs(a - b)) * c",
         [](In x) { return rounded(rounded(std::sqrt(std::fabs(rounded(x.a - x.b)))) * x.c); }),
      of("fma(a, b, c)", [](In x) { return rounded(x.a * x.b + x.c); }),
      of("a + b > c ? a * c : b", [](In x) { return rounded(x.a + x.b) > x.c ? rounded(x.a * x.c) : x.b; }),
      of("floor(a * b) - copysign(c, a)",
         [](In x) { return rounded(std::floor(rounded(x.a * x.b)) - std::copysign(x.c, x.a)); }),
  };
}

TEST(Half, EachOperationRoundsOnce) {
  expectOnScalars(operations());
  expectOnScalars(operations(), "-cl-opt-disable");
  expectOnVectors(operations());
}

TEST(Half, CastsRoundOnceAndSaturate) {
  std::vector<Case> cases;
  for (const Type& type : kTypes) cases.push_back({"(half)a", kHalf, {type}, [](In x) { return rounded(x.a); }});
  for (const Type& type : {kInt, kUint, kLong, kUlong})
    cases.push_back({substitute("(#T)a", {{"#T", type.name}}), type, {kHalf}, [=](In x) {
                       return type.saturate(std::trunc(x.a));
                     }});
  cases.push_back({"(double)(half)a", kDouble, {kFloat}, [](In x) { return rounded(x.a); }});
  expectOnScalars(cases);
}

// Each product lies halfway between two halves, and the addend is too small for a float sum to keep.
TEST(Half, FmaLetsATinyAddendBreakATie) {
  std::vector<uint16_t> factors;
  std::vector<uint16_t> addends;
  std::vector<uint16_t> expected;
  for (int factor = -1365; factor <= 1365; factor += 2)
    for (const Number addend : {0x1p-24L, -0x1p-24L, 0.0L}) {
      factors.push_back(bitsOf(factor));
      addends.push_back(bitsOf(addend));
      expected.push_back(bitsOf(rounded(factor * 3 + addend)));
    }
  Session().run(R"(
    kernel void k(global half* a, half b, global half* c) {
      size_t i = get_global_id(0);
      a[i] = fma(a[i], b, c[i]);
    })",
                {{factors.size()}}, factors, bitsOf(3), addends);
  EXPECT_EQ(factors, expected);
}

TEST(Half, SumsRoundInEachIterationOfALoop) {
  constexpr size_t kItems = 64;
  const Session session;
  const auto sums = [&](const char* options) {
    std::vector<float> results(kItems);
    session.run(Session::kernel(session.build(R"(
      kernel void k(global float* out, half4 step) {
        half4 sum = 2048;
        for (int i = 0; i < get_global_id(0); ++i) sum = mad(step, step, sum);
        out[get_global_id(0)] = sum.x + (float)sum.y;
      })",
                                              options)),
                {{kItems}}, results, std::array{bitsOf(0.5), bitsOf(2), bitsOf(0), bitsOf(0)});
    return results;
  };
  const std::vector<float> strict = sums("");
  const std::vector<float> relaxed = sums("-cl-fast-relaxed-math");
  for (size_t i = 0; i < kItems; ++i) EXPECT_EQ(strict[i], 4096 + 4 * i);
  if (relaxed == strict) return;  // as on a CPU that computes in half
  for (size_t i = 0; i < kItems; ++i) EXPECT_NEAR(relaxed[i], 4096 + 4.25 * i, 1);
}

TEST(Half, EveryCodeSurvivesArraysStructsAndChoices) {
  std::vector<uint16_t> codes(65536);
  std::iota(codes.begin(), codes.end(), 0);
  std::vector<uint16_t> moved(codes.size());
  Session().run(R"(
    typedef struct { char tag; half value; half3 more; } Item;
    kernel void k(global const half* in, global half* out, int one) {
      local half tile[64];
      size_t id = get_local_id(0), first = get_global_id(0) - id;
      prefetch(in + first, 64);
      event_t copied = async_work_group_copy(tile, in + first, 64, 0);
      wait_group_events(1, &copied);
      Item items[3] = {0};
      half own[4] = {0};
      items[id % 3].value = tile[id];
      own[id % 4] = -items[id * one % 3].value;
      out[first + id] = select(own[0], -own[id * one % 4], (short)one);
    })",
                {{codes.size()}, {64}}, codes, moved, 1);
  EXPECT_EQ(moved, codes);
}

}  // namespace
}  // namespace weft::test
