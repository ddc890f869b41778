#include <gtest/gtest.h>

#include <bit>
#include <climits>
#include <random>

#include "functions.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using Half = _Float16;

constexpr size_t kCodes = 65536;
// In ULP. The specification's least bound for a function that need not be correctly rounded is 1.
constexpr double kBound = 0.51;

Half fromCode(uint64_t code) { return std::bit_cast<Half>(static_cast<uint16_t>(code)); }

// x takes every value, and then every pair of edge cases follows.
std::vector<Arguments<Half>> halfArguments() {
  std::mt19937_64 random(1);
  std::vector<Arguments<Half>> all;
  for (size_t code = 0; code < kCodes; ++code) {
    const Half x = fromCode(code);
    const Half y = code % 2 != 0 ? fromCode(random()) : static_cast<Half>(static_cast<int16_t>(random()) / 4096.0);
    const Half z = code % 3 != 0 ? fromCode(random()) : static_cast<Half>(-static_cast<double>(x) * y);
    all.push_back({x, y, z, static_cast<int>(random() % 91) - 45});
  }
  const int integers[] = {0, 1, -1, 2, -2, 3, -3, 1000, -1001, INT_MAX, INT_MIN};
  std::vector<Half> edges;
  for (const int code : {0, 1, 0x3ff, 0x400, 0x3800, 0x3bff, 0x3c00, 0x3c01, 0x4000, 0x4200, 0x7bff, 0x7c00, 0x7e00})
    edges.insert(edges.end(), {fromCode(code), fromCode(code | 0x8000)});
  for (const Half x : edges)
    for (const Half y : edges)
      all.push_back({x, y, edges[random() % edges.size()], integers[all.size() % std::size(integers)]});
  all.resize((all.size() + 63) / 64 * 64);
  return all;
}

double nextHalf(double x, double y, double /*z*/, int /*n*/) {
  if (std::isunordered(x, y) || x == y) return std::isnan(x) ? x : y;
  if (x == 0) return std::copysign(0x1p-24, y);
  return fromCode(std::bit_cast<uint16_t>(static_cast<Half>(x)) + ((x < y) == (x > 0) ? 1 : -1));
}

// Float's functions and references, but for those that depend on the type.
std::vector<Function<float>> halfFunctions() {
  std::vector<Function<float>> all;
  for (Function<float> function : functions<float>()) {
    if (function.name.starts_with("half_") || function.name.starts_with("native_")) continue;
    if (function.name == "nan") function.expression = "nan((ushort)n)";
    if (function.name == "nextafter") function.reference = nextHalf;
    if (function.name == "divide" || function.name == "sqrt") function.bound = 0.5;
    if (function.name == "fract")
      function.reference = [](double x, double, double, int) {
        return x == 0 || std::isinf(x) ? std::copysign(0.0, x) : std::min(x - std::floor(x), 0x1.ffcp-1);
      };
    all.push_back(function);
  }
  return all;
}

bool isAccurate(const Function<float>& function, double result, double exact) {
  if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) == std::isnan(result);
  if (function.signsZero && std::signbit(result) != std::signbit(exact)) return false;
  if (result == exact || result == static_cast<Half>(exact)) return true;
  if (function.bound <= 0.5 || exact == 0 || std::isinf(exact)) return false;
  const double finite = std::isinf(result) ? std::copysign(0x1p16, result) : result;
  return std::abs(finite - exact) <= std::ldexp(kBound, std::max(std::ilogb(exact), -14) - 10);
}

TEST(HalfMath, IsWithinItsBoundForEveryFirstArgument) {
  const Session session;
  const std::vector<Arguments<Half>> arguments = halfArguments();
  std::vector<double> results(arguments.size());
  for (const Function<float>& function : halfFunctions()) {
    session.run(R"(
      typedef struct { half x, y, z; int n; } Arguments;
      kernel void k(global const Arguments* in, global double* out) {
        size_t i = get_global_id(0);
        half x = in[i].x, y = in[i].y, z = in[i].z, second;
        int n = in[i].n, secondInt;
        out[i] = )" +
                    function.expression + ";}",
                {{arguments.size()}}, arguments, results);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Arguments<float> a{arguments[i].x, arguments[i].y, arguments[i].z, arguments[i].n};
      const double exact = function.reference(a.x, a.y, a.z, a.n);
      if ((function.ownDomain && !function.ownDomain(a, exact)) || isAccurate(function, results[i], exact)) continue;
      ADD_FAILURE() << std::hexfloat << function.expression << " is " << results[i] << ", not " << exact
                    << ", for x = " << a.x << ", y = " << a.y << ", z = " << a.z << ", n = " << a.n;
      break;
    }
  }
}

// One function for each macro that defines vector overloads.
TEST(HalfMath, VectorsMatchScalars) {
  constexpr size_t kItems = 256;
  std::vector<int> mismatches(kItems, -1);
  Session().run(R"(
    #define DIFFERS(a, b) (as_short(a) != as_short(b) && !(isnan(a) && isnan(b)))
    kernel void k(global int* mismatches) {
      int id = get_global_id(0), found = 0;
      half3 x = as_half3(convert_short3((int3)(257, 7919, 30011) * id)), y = x.yzx, whole;
      int3 n = (int3)(id % 7, -2, 3), quotients;
      half3 results[] = {log(x), exp(x), pow(x, y), pown(x, n), ldexp(x, n.x), fmax(x, y.x), fract(x, &whole),
                         remquo(x, y, &quotients)};
      for (int i = 0; i < 3; ++i) {
        half a = x[i], b = y[i], floored;
        int quotient;
        half expected[] = {log(a), exp(a), pow(a, b), pown(a, n[i]), ldexp(a, n.x), fmax(a, y.x), fract(a, &floored),
                           remquo(a, b, &quotient)};
        for (int f = 0; f < 8; ++f) found |= DIFFERS(results[f][i], expected[f]) << f;
        found |= DIFFERS(whole[i], floored) << 8 | (quotients[i] != quotient) << 9;
      }
      mismatches[id] = found;
    })",
                {{kItems}}, mismatches);
  EXPECT_EQ(mismatches, std::vector<int>(kItems, 0));
}

}  // namespace
}  // namespace weft::test
