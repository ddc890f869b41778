#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <limits>

#include "measure.hpp"
#include "samples.hpp"

namespace weft::test {
namespace {

TEST(UlpError, FollowsTheSpecificationsDefinition) {
  EXPECT_EQ(ulpError<float>(1.5 + 3 * FLT_EPSILON, 1.5), 3);
  EXPECT_EQ(ulpError<float>(1 + FLT_EPSILON, 1), 2);
  EXPECT_EQ(ulpError<double>(1.5, 1.5L + DBL_EPSILON / 4), 0.25);
  EXPECT_EQ(ulpError<float>(0, 5.0 * FLT_TRUE_MIN), 5);
  EXPECT_EQ(ulpError<float>(INFINITY, FLT_MAX), 1);
  EXPECT_EQ(ulpError<float>(INFINITY, 1e50), 0);
  EXPECT_EQ(ulpError<float>(NAN, NAN), 0);
  EXPECT_EQ(ulpError<float>(FLT_MAX, INFINITY), INFINITY);
  EXPECT_EQ(ulpError<float>(0.0, -0.0), INFINITY);
  EXPECT_EQ(ulpError<float>(1, NAN), INFINITY);
  EXPECT_EQ(ulpError<float>(NAN, 1), INFINITY);
}

template <class Real>
class Math : public testing::Test {
 protected:
  // Shared, so that each function is compiled once.
  static void SetUpTestSuite() { kernels = std::make_unique<MathKernels<Real>>(); }
  static void TearDownTestSuite() { kernels.reset(); }

  struct Call {
    std::string name;
    double x;
    double second;  // y or n
    double expected;
  };

  // A half_ function has the special values of its full form.
  static void expectExactly(const std::vector<Call>& calls, bool halfFormsToo = false) {
    for (const Call& call : calls) {
      size_t matches = 0;
      for (const Function<Real>& function : functions<Real>()) {
        if (function.name != call.name && !(halfFormsToo && function.name == "half_" + call.name)) continue;
        ++matches;
        Accuracy<Real> outcome;
        outcome.worstArguments = {.x = static_cast<Real>(call.x),
                                  .y = static_cast<Real>(call.second),
                                  .n = function.takes == Takes::kXN ? static_cast<int>(call.second) : 0};
        outcome.worstResult = kernels->evaluate(function, {outcome.worstArguments})[0];
        EXPECT_EQ(ulpError<Real>(outcome.worstResult, static_cast<Real>(call.expected)), 0)
            << outcome.worstCall(function) << ", not " << call.expected;
      }
      EXPECT_GT(matches, 0) << call.name;
    }
  }

  static inline std::unique_ptr<MathKernels<Real>> kernels;
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Math, Reals);

// This covers every special value that is a NaN, an infinity or a zero, since those must match exactly.
TYPED_TEST(Math, StaysWithinItsBounds) {
  const auto edges = edgeArguments<TypeParam>();
  const auto others = randomArguments<TypeParam>(8000, 1);
  for (const Function<TypeParam>& function : functions<TypeParam>()) {
    Accuracy<TypeParam> accuracy;
    this->kernels->measure(function, edges, accuracy);
    this->kernels->measure(function, others, accuracy);
    EXPECT_LE(accuracy.worstUlp, function.bound) << accuracy.worstCall(function);
    EXPECT_GT(accuracy.judged, 1000) << function.name;
  }
}

TYPED_TEST(Math, RoundsSteepAnglesWell) {
  std::vector<Arguments<TypeParam>> steep(4000);
  for (size_t i = 0; i < steep.size(); ++i) steep[i].x = 4 + static_cast<TypeParam>(i) / 100;
  const auto& all = functions<TypeParam>();
  const Function<TypeParam>& atan = *std::ranges::find(all, "atan", &Function<TypeParam>::name);
  Accuracy<TypeParam> accuracy;
  this->kernels->measure(atan, steep, accuracy);
  EXPECT_LT(accuracy.worstUlp, 0.85) << accuracy.worstCall(atan);
}

// Annex F of C99 and section 7.5.1 of OpenCL 1.2 allow these no error at all.
TYPED_TEST(Math, GivesThePrescribedValues) {
  constexpr double kInf = INFINITY;
  for (const double sign : {1.0, -1.0}) {
    const double zero = sign * 0.0;
    const double infinity = sign * kInf;
    for (const char* name : {"cos", "cosh", "cospi", "sincos.cosine", "exp", "exp2", "exp10", "erfc"})
      this->expectExactly({{name, zero, 0, 1}}, true);
    this->expectExactly({{"tanh", infinity, 0, sign},
                         {"erf", infinity, 0, sign},
                         {"erfc", -kInf, 0, 2},
                         {"expm1", -kInf, 0, -1},
                         {"atan", infinity, 0, sign * M_PI_2},
                         {"atanpi", infinity, 0, sign * 0.5},
                         {"atan2", zero, -0.0, sign * M_PI},
                         {"atan2", sign, 0, sign * M_PI_2},
                         {"atan2", infinity, kInf, sign * M_PI_4},
                         {"atan2", infinity, -kInf, sign * 3 * M_PI_4},
                         {"atan2pi", zero, -0.0, sign},
                         {"atan2pi", zero, -3, sign},
                         {"atan2pi", sign * 3, -0.0, sign * 0.5},
                         {"atan2pi", sign * 3, -kInf, sign},
                         {"atan2pi", infinity, 3, sign * 0.5},
                         {"atan2pi", infinity, -kInf, sign * 0.75},
                         {"atan2pi", infinity, kInf, sign * 0.25},
                         {"cospi", sign * 7.5, 0, 0},
                         {"sinpi", sign * 7, 0, zero},
                         {"tanpi", sign * 6, 0, zero},
                         {"tanpi", sign * 7, 0, -zero},
                         {"tanpi", sign * 6.5, 0, infinity},
                         {"tanpi", sign * 7.5, 0, -infinity},
                         {"hypot", -0.3, zero, 0.3},
                         {"hypot", NAN, infinity, kInf},
                         {"lgamma", 1.5 + sign / 2, 0, 0},
                         {"pow", -1, infinity, 1},
                         {"pow", 1, NAN, 1},
                         {"pow", NAN, zero, 1},
                         {"pow", zero, -3, infinity},
                         {"pown", NAN, 0, 1},
                         {"powr", 0.3, zero, 1},
                         {"powr", 1, sign * 1e30, 1},
                         {"powr", 1, infinity, NAN},
                         {"powr", zero, zero, NAN},
                         {"rootn", zero, -3, infinity}},
                        true);
  }
}

// No rule demands these, but programs count digits and build bit masks with them.
TYPED_TEST(Math, IsExactAtWholePowers) {
  for (const int n : {-126, -20, -1, 1, 3, 10, 24, 127}) {
    const double power = std::ldexp(1, n);
    this->expectExactly({{"exp2", 1.0 * n, 0, power}, {"log2", power, 0, 1.0 * n}, {"pow", 2, 1.0 * n, power}});
  }
  for (int n = 1; n <= 10; ++n) this->expectExactly({{"log10", std::pow(10, n), 0, 1.0 * n}});
  for (const double x : {-7.0, 3.0, 10.0})
    for (const double y : {1.0, 2.0, 3.0, 4.0})
      this->expectExactly({{"pow", x, y, std::pow(x, y)}, {"pown", x, y, std::pow(x, y)}});
}

}  // namespace
}  // namespace weft::test
