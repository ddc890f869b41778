#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "elementwise.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using Vector = std::array<Number, 4>;

// Evaluates expressions of a and b, which have `size` components, for each pair of neighbours in a list.
class Evaluation {
 public:
  Evaluation(const Type& type, size_t size, const std::vector<Vector>& vectors,
             const std::vector<std::string>& expressions)
      : type_(type), results_(expressions.size()), output_(vectors.size() * results_ * 4 * type.bytes()) {
    std::string source =
        "kernel void k(global #T4* in, global #T4* out) {\nsize_t i = get_global_id(0);\n"
        "#V a = in[i].#S, b = in[(i + 1) % get_global_size(0)].#S;\n"
        "out += i * " +
        std::to_string(results_) + ";\n";
    for (const std::string& expression : expressions) source += "(*out++).#S = " + expression + ";\n";
    source = substitute(
        source + "}",
        {{"#V", size == 1 ? "#T" : "#T" + std::to_string(size)}, {"#T", type.name}, {"#S", std::string("xyzw", size)}});
    std::vector<unsigned char> input(vectors.size() * 4 * type.bytes());
    for (size_t i = 0; i < vectors.size() * 4; ++i) type.write(vectors[i / 4][i % 4], &input[i * type.bytes()]);
    Session().run(source, {{vectors.size()}}, input, output_);
  }

  Number operator()(size_t item, size_t expression, size_t component = 0) const {
    return type_.read(&output_[((item * results_ + expression) * 4 + component) * type_.bytes()]);
  }

 private:
  Type type_;
  size_t results_;
  std::vector<unsigned char> output_;
};

// Magnitudes go from 2^lowest to 2^highest along the list. Components past `size` are zero.
std::vector<Vector> randomVectors(const Type& type, size_t size, int lowest, int highest) {
  constexpr int kCount = 256;
  std::mt19937_64 random(size);
  std::uniform_real_distribution<double> component(-1, 1);
  std::vector<Vector> vectors(kCount);
  for (int i = 0; i < kCount; ++i)
    for (size_t c = 0; c < size; ++c)
      vectors[i][c] = type.round(std::ldexp(Number{component(random)}, lowest + (highest - lowest) * i / (kCount - 1)));
  return vectors;
}

Number dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }
Number length(const Vector& a) { return std::sqrt(dot(a, a)); }
Number distance(const Vector& a, const Vector& b) {
  return length({a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]});
}

testing::AssertionResult isClose(const Type& type, Number actual, Number expected, Number scale) {
  if (std::fabs(actual - expected) <= 2 * type.epsilon() * std::max(scale, type.smallestNormal()))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << type.name << ": " << show(actual) << " is not " << show(expected);
}

void expectLengths(const Type& type, size_t size, int lowest, int highest, const std::string& prefix) {
  const std::vector<Vector> vectors = randomVectors(type, size, lowest, highest);
  const Evaluation result(type, size, vectors,
                          {prefix + "length(a)", prefix + "distance(a, b)", prefix + "normalize(a)"});
  for (size_t i = 0; i < vectors.size(); ++i) {
    const Vector& a = vectors[i];
    const Number apart = distance(a, vectors[(i + 1) % vectors.size()]);
    ASSERT_TRUE(isClose(type, result(i, 0), length(a), length(a)));
    ASSERT_TRUE(isClose(type, result(i, 1), apart, apart));
    for (size_t c = 0; c < size; ++c) {
      const Number unit = a[c] == 0 ? 0 : a[c] / length(a);
      ASSERT_TRUE(isClose(type, result(i, 2, c), unit, std::fabs(unit)));
    }
  }
}

TEST(Geometric, LengthsSurviveOverflowAndUnderflowOfTheSquares) {
  for (size_t size = 1; size <= 4; ++size) {
    expectLengths(kHalf, size, -23, 13, "");
    expectLengths(kFloat, size, -148, 125, "");
    expectLengths(kDouble, size, -1073, 1021, "");
  }
}

TEST(Geometric, FastLengths) {
  for (size_t size = 1; size <= 4; ++size) expectLengths(kFloat, size, -30, 30, "fast_");
}

TEST(Geometric, Products) {
  for (const Type& type : kReals) {
    for (size_t size = 1; size <= 4; ++size) {
      const std::vector<Vector> vectors = randomVectors(type, size, -20, type == kHalf ? 6 : 20);
      const Evaluation result(type, size, vectors, {"dot(a, b)", size < 3 ? "0" : "cross(a, b)"});
      for (size_t i = 0; i + 1 < vectors.size(); ++i) {
        const Vector& a = vectors[i];
        const Vector& b = vectors[i + 1];
        const Vector cross{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], 0};
        ASSERT_TRUE(isClose(type, result(i, 0), dot(a, b), length(a) * length(b)));
        for (size_t c = 0; size >= 3 && c < size; ++c)
          ASSERT_TRUE(isClose(type, result(i, 1, c), cross[c], length(a) * length(b)));
      }
    }
  }
}

TEST(Geometric, ZerosInfinitiesAndNaN) {
  const std::vector<Vector> vectors{
      {0, -0.0L, 0, 0}, {3, -INFINITY, -5, 0}, {INFINITY, INFINITY, -INFINITY, INFINITY}, {1, 2, NAN, 4}};
  const char* const kExpected[] = {"0: 0 -0 0 0", "inf: 0 -1 -0 0", "inf: 0.5 0.5 -0.5 0.5", "nan: nan nan nan nan"};
  const auto text = [](Number value) { return std::isnan(value) ? "nan" : show(value); };
  for (const Type& type : kReals) {
    const Evaluation result(type, 4, vectors, {"length(a)", "normalize(a)"});
    for (size_t i = 0; i < vectors.size(); ++i) {
      std::string actual = text(result(i, 0)) + ":";
      for (size_t c = 0; c < 4; ++c) actual += " " + text(result(i, 1, c));
      EXPECT_EQ(actual, kExpected[i]) << type.name;
    }
  }
  EXPECT_EQ(Evaluation(kFloat, 4, vectors, {"fast_normalize(a)"})(0, 0), 0);
}

}  // namespace
}  // namespace weft::test
