#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/session.hpp"

namespace weft::test {
namespace {

// A refined estimate of the reciprocal, which LLVM likes to use, misses this bound for rare pairs.
TEST(RelaxedMath, KeepsDivisionWithinItsBound) {
  constexpr size_t kPairs = 1 << 21;
  constexpr double kMaxUlps = 2.5;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::uniform_real_distribution<float> mantissa(1, 2);
  std::vector<float> dividends(kPairs);
  std::vector<float> divisors(kPairs);
  for (size_t i = 0; i < kPairs; ++i)
    std::tie(dividends[i], divisors[i]) = std::pair{mantissa(random), mantissa(random)};
  dividends[0] = 0x1.09ce42p0F;
  divisors[0] = 0x1.0b2ffap0F;

  const Session session;
  std::vector<float> quotients(kPairs);
  const auto program = session.build(R"(
    kernel void k(global const float* x, global const float* y, global float* q) {
      q[get_global_id(0)] = x[get_global_id(0)] / y[get_global_id(0)];
    })",
                                     "-cl-fast-relaxed-math");
  session.run(Session::kernel(program), {{kPairs}}, dividends, divisors, quotients);

  double worst = 0;
  for (size_t i = 0; i < kPairs; ++i) {
    const double exact = static_cast<double>(dividends[i]) / divisors[i];
    worst = std::max(worst, std::ldexp(std::abs(quotients[i] - exact), 23 - std::ilogb(exact)));
  }
  EXPECT_LE(worst, kMaxUlps);
}

}  // namespace
}  // namespace weft::test
