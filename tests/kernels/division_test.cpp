#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <utility>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Longs = std::vector<cl_ulong>;

class Division : public testing::Test, public Session {};

TEST_F(Division, LongsByASharedDivisor) {
  const auto program = build(R"(kernel void k(global const ulong* in, ulong d, global ulong4* out) {
                                  ulong n = in[get_global_id(0)];
                                  out[get_global_id(0)] = (ulong4)(n / d, n % d, (long)n / (long)d, (long)n % (long)d);
                                })");
  const auto divide = kernel(program);
  std::mt19937_64 random(sizeof(cl_ulong));
  Longs divisors{3, 10'000'019, UINT64_MAX - 1, UINT64_MAX - 6};
  for (int bit = 1; bit < 64; ++bit) {
    const cl_ulong power = cl_ulong{1} << bit;
    divisors.insert(divisors.end(), {power - 1, power, power + 1, power | random() >> (64 - bit)});
  }
  for (const cl_ulong d : divisors) {
    Longs in{0, 1, d - 1, d, d + 1, INT64_MAX, cl_ulong{1} << 63, UINT64_MAX, UINT64_MAX / d * d};
    while (in.size() < 63) {
      const cl_ulong n = random();
      in.insert(in.end(), {n, n / d * d, n / d * d - 1});
    }
    Longs out(4 * in.size());
    run(divide, {{in.size()}}, std::as_const(in), d, out);
    Longs expected;
    for (const cl_ulong n : in) {
      const auto [quotient, remainder] = std::div(static_cast<cl_long>(n), static_cast<cl_long>(d));
      expected.insert(expected.end(),
                      {n / d, n % d, static_cast<cl_ulong>(quotient), static_cast<cl_ulong>(remainder)});
    }
    ASSERT_EQ(out, expected) << "for the divisor " << d;
  }
}

}  // namespace
}  // namespace weft::test
