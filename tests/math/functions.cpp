#include <climits>
#include <limits>
#include <numbers>

#include "functions.hpp"

namespace weft::test {
namespace {

using std::abs;
using std::copysign;
using std::isfinite;
using std::isinf;
using std::isnan;

template <class W>
constexpr W kPi = std::numbers::pi_v<W>;

template <class W>
bool isOdd(W integer) {
  return std::fmod(integer, W{2}) != 0;
}

template <class W>
W sinPi(W x) {
  const W nearest = std::rint(x);
  if (isfinite(x) && x == nearest) return copysign(W{0}, x);
  return std::sin(kPi<W> * (x - nearest)) * (isOdd(nearest) ? -1 : 1);
}

template <class W>
W cosPi(W x) {
  return std::sin(kPi<W> * (W{0.5} - abs(std::remainder(x, W{2}))));
}

template <class W>
W powerOfPositive(W x, W y) {
  const bool undefined = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
  return undefined ? NAN : std::pow(abs(x), y);
}

// The exponent is divided apart from the significand, or the rounding of 1 / n would be magnified by log x.
template <class W>
W root(W x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  int exponent = 0;
  const W significand = isfinite(x) ? std::frexp(abs(x), &exponent) : abs(x);
  const W result = std::ldexp(std::pow(significand, W{1} / n) * std::exp2(W(exponent % n) / n), exponent / n);
  return n % 2 != 0 ? copysign(result, x) : result;
}

template <class Real, class W>
W fraction(W x) {
  if (isnan(x)) return x;
  if (x == 0 || isinf(x)) return copysign(W{0}, x);
  return std::fmin(x - std::floor(x), W{std::nextafter(Real{1}, Real{0})});
}

template <class W>
W exponentOf(W x) {
  return isfinite(x) && x != 0 ? std::logb(x) + 1 : 0;
}

// The C library gives only three bits of the quotient; OpenCL asks for seven.
template <class W>
W quotientBits(W x, W y) {
  const W rest = std::fmod(abs(x), 128 * abs(y));
  if (isnan(rest)) return 0;
  const int bits = static_cast<int>(std::rint((rest - std::remainder(rest, y)) / abs(y))) % 128;
  return std::signbit(x) != std::signbit(y) ? -bits : bits;
}

template <class W>
W signOfGamma(W x) {
  if (x <= 0 && x == std::floor(x)) return 0;
  return x < 0 && isOdd(std::floor(x)) ? -1 : 1;
}

// A reference is an expression of x, y and n.
#define REFERENCE(value) \
  []([[maybe_unused]] W x, [[maybe_unused]] W y, [[maybe_unused]] W, [[maybe_unused]] int n) -> W { return value; }
#define FUNCTION(takes, name, expression, bound, value) \
  Function<Real> { name, Takes::takes, expression, bound, REFERENCE(value) }
#define OF_X(name, bound, value) FUNCTION(kX, #name, #name "(x)", bound, value)
#define OF_XY(name, bound, value) FUNCTION(kXY, #name, #name "(x, y)", bound, value)
#define OF_XN(name, bound, value) FUNCTION(kXN, #name, #name "(x, n)", bound, value)
#define LIKE_C(name, bound) OF_X(name, bound, std::name(x))
#define LIKE_C_XY(name, bound) OF_XY(name, bound, std::name(x, y))

template <class Real>
Function<Real> withEitherZero(Function<Real> function) {
  function.signsZero = false;
  return function;
}

template <class Real>
Function<Real> withOwnBound(Function<Real> function, decltype(Function<Real>::ownDomain) domain, Real leastScale = 0) {
  function.ownDomain = domain;
  function.leastScale = leastScale;
  return function;
}

template <class Real>
std::vector<Function<Real>> fullPrecision() {
  using W = Wide<Real>;
  constexpr bool kSingle = std::is_same_v<Real, float>;
  const auto everywhere = [](const Arguments<Real>&, W) { return true; };
  const auto finite = [](const Arguments<Real>& a, W) { return isfinite(a.x); };
  return {
      LIKE_C(acos, 4),
      LIKE_C(acosh, 4),
      OF_X(acospi, 5, std::acos(x) / kPi<W>),
      LIKE_C(asin, 4),
      LIKE_C(asinh, 4),
      OF_X(asinpi, 5, std::asin(x) / kPi<W>),
      LIKE_C(atan, 5),
      LIKE_C_XY(atan2, 6),
      OF_XY(atan2pi, 6, std::atan2(x, y) / kPi<W>),
      LIKE_C(atanh, 5),
      OF_X(atanpi, 5, std::atan(x) / kPi<W>),
      LIKE_C(cbrt, 2),
      LIKE_C(ceil, 0),
      LIKE_C_XY(copysign, 0),
      LIKE_C(cos, 4),
      LIKE_C(cosh, 4),
      OF_X(cospi, 4, cosPi(x)),
      FUNCTION(kXY, "divide", "x / y", kSingle ? 2.5 : 0.5, x / y),
      LIKE_C(erf, 16),
      LIKE_C(erfc, 16),
      LIKE_C(exp, 3),
      LIKE_C(exp2, 3),
      OF_X(exp10, 3, std::pow(W{10}, x)),
      LIKE_C(expm1, 3),
      LIKE_C(fabs, 0),
      LIKE_C_XY(fdim, 0.5),
      LIKE_C(floor, 0),
      {"fma", Takes::kXYZ, "fma(x, y, z)", 0.5, [](W x, W y, W z, int) { return std::fma(x, y, z); }},
      withEitherZero(LIKE_C_XY(fmax, 0)),
      withEitherZero(LIKE_C_XY(fmin, 0)),
      LIKE_C_XY(fmod, 0),
      FUNCTION(kX, "fract", "fract(x, &second)", 0.5, fraction<Real>(x)),
      FUNCTION(kX, "fract.whole", "(fract(x, &second), second)", 0, std::floor(x)),
      FUNCTION(kX, "frexp", "frexp(x, &secondInt)", 0, std::frexp(x, &n)),
      FUNCTION(kX, "frexp.exponent", "(frexp(x, &secondInt), secondInt)", 0, exponentOf(x)),
      LIKE_C_XY(hypot, 4),
      OF_X(ilogb, 0,
           (x == 0        ? INT_MIN
            : isfinite(x) ? std::ilogb(x)
                          : INT_MAX)),
      OF_XN(ldexp, 0.5, std::ldexp(x, n)),
      withOwnBound(LIKE_C(lgamma, 64), everywhere, Real{1}),
      withOwnBound(FUNCTION(kX, "lgamma_r.sign", "(lgamma_r(x, &secondInt), secondInt)", 0, signOfGamma(x)), finite),
      LIKE_C(log, 3),
      LIKE_C(log2, 3),
      LIKE_C(log10, 3),
      LIKE_C(log1p, 2),
      LIKE_C(logb, 0),
      withEitherZero(OF_XY(maxmag, 0,
                           (abs(x) > abs(y)   ? x
                            : abs(y) > abs(x) ? y
                                              : std::fmax(x, y)))),
      withEitherZero(OF_XY(minmag, 0,
                           (abs(x) < abs(y)   ? x
                            : abs(y) < abs(x) ? y
                                              : std::fmin(x, y)))),
      FUNCTION(kX, "modf", "modf(x, &second)", 0, std::modf(x, &y)),
      FUNCTION(kX, "modf.whole", "(modf(x, &second), second)", 0, std::trunc(x)),
      FUNCTION(kXN, "nan", kSingle ? "nan((uint)n)" : "nan((ulong)n)", 0, NAN),
      OF_XY(nextafter, 0, std::nextafter(static_cast<Real>(x), static_cast<Real>(y))),
      LIKE_C_XY(pow, 16),
      OF_XN(pown, 16, std::pow(x, static_cast<W>(n))),
      OF_XY(powr, 16, powerOfPositive(x, y)),
      LIKE_C_XY(remainder, 0),
      FUNCTION(kXY, "remquo", "remquo(x, y, &secondInt)", 0, std::remainder(x, y)),
      FUNCTION(kXY, "remquo.quotient", "(remquo(x, y, &secondInt), secondInt)", 0, quotientBits(x, y)),
      LIKE_C(rint, 0),
      OF_XN(rootn, 16, root(x, n)),
      LIKE_C(round, 0),
      OF_X(rsqrt, 2, 1 / std::sqrt(x)),
      LIKE_C(sin, 4),
      FUNCTION(kX, "sincos", "sincos(x, &second)", 4, std::sin(x)),
      FUNCTION(kX, "sincos.cosine", "(sincos(x, &second), second)", 4, std::cos(x)),
      LIKE_C(sinh, 4),
      OF_X(sinpi, 4, sinPi(x)),
      LIKE_C(sqrt, kSingle ? 3 : 0.5),
      LIKE_C(tan, 5),
      LIKE_C(tanh, 5),
      OF_X(tanpi, 6, sinPi(x) / cosPi(x)),
      LIKE_C(tgamma, 16),
      LIKE_C(trunc, 0),
  };
}

#define FAST_FORMS(prefix, bound)                                                                                    \
  OF_X(prefix##cos, bound, std::cos(x)), OF_XY(prefix##divide, bound, x / y), OF_X(prefix##exp, bound, std::exp(x)), \
      OF_X(prefix##exp2, bound, std::exp2(x)), OF_X(prefix##exp10, bound, std::pow(10, x)),                          \
      OF_X(prefix##log, bound, std::log(x)), OF_X(prefix##log2, bound, std::log2(x)),                                \
      OF_X(prefix##log10, bound, std::log10(x)), OF_XY(prefix##powr, bound, powerOfPositive(x, y)),                  \
      OF_X(prefix##recip, bound, 1 / x), OF_X(prefix##rsqrt, bound, 1 / std::sqrt(x)),                               \
      OF_X(prefix##sin, bound, std::sin(x)), OF_X(prefix##sqrt, bound, std::sqrt(x)),                                \
      OF_X(prefix##tan, bound, std::tan(x))

void addFastForms(std::vector<Function<float>>& all) {
  using Real = float;
  using W = double;
  const auto moderateAngle = [](const Arguments<float>& a, W) { return abs(a.x) <= 0x1p20F; };
  const auto moderateResult = [](const Arguments<float>&, W exact) {
    return abs(exact) >= 0x1p-126 && abs(exact) <= 0x1p127;
  };
  all.insert(all.end(), {FAST_FORMS(half_, 8192)});
  for (const Function<float>& function : {FAST_FORMS(native_, 512)}) {
    const bool takesAngle =
        function.name == "native_cos" || function.name == "native_sin" || function.name == "native_tan";
    all.push_back(withOwnBound(function, takesAngle ? +moderateAngle : +moderateResult));
  }
}

}  // namespace

template <class Real>
const std::vector<Function<Real>>& functions() {
  static const std::vector<Function<Real>> all = [] {
    std::vector<Function<Real>> result = fullPrecision<Real>();
    if constexpr (std::is_same_v<Real, float>) addFastForms(result);
    return result;
  }();
  return all;
}

template const std::vector<Function<float>>& functions();
template const std::vector<Function<double>>& functions();

}  // namespace weft::test
