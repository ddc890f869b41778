// Powers: x^y = 2^(y log2 x). The product multiplies the logarithm's error by up to the largest exponent, so both are
// kept as pairs.
#pragma once

#include "math_exp.h"
#include "math_log.h"

#if REAL_BITS == 32
HELPER LogArgument splitForPower(real x) { return splitForLog(x); }
#else
// As splitForLog, for a few more instructions but with no branch. The logarithm is most of a power's work, and only
// straight code moves out of a loop in which the base stays the same.
HELPER LogArgument splitForPower(real x) {
  bool isTiny = x < kSmallestNormal;
  LogArgument split = splitNormal(isTiny ? x * (1 / kEpsilon) : x);
  real ofTiny = x > 0 ? split.e - kFractionBits : x == 0 ? -kInfinity : kNan;
  // The difference is below the exponent of any finite x, and passes infinity and NaN on.
  split.e = isTiny ? ofTiny : atLeast(x - DBL_MAX, split.e);
  return split;
}
#endif

// log2(1 + f) = c (s + s^3 / 3 + ...), where s = f / (2 + f) and c = 2 / ln 2.
HELPER Pair preciseLog2(real x) {
  LogArgument split = splitForPower(x);
  real f = split.f, c = kTwoOverLn2Parts[0];
  real reciprocal = 1 / (2 + f);
  real s = f * reciprocal, z = s * s;
  real sLow = fused(-s, f, mulAdd(s, -2, f)) * reciprocal;
#if REAL_BITS == 32
  real tail = mulAdd(s, mulAdd(z, POLYNOMIAL(z, kPowLog2), kTwoOverLn2Parts[1]), sLow * mulAdd(z, c, c));
  real high = split.e + mulAdd(c, s, tail);
  return (Pair){high, fused(c, s, split.e - high) + tail};
#else
  // Double's exponents are larger, so the cubic term needs the extra precision too.
  Pair linear = exactProduct(c, s);
  Pair cube = exactProduct(s, z);
  real cubeLow = mulAdd(s, fused(s, s, -z), cube.low);
  real third = kTwoThirdsOverLn2Parts[0];
  real tail = mulAdd(sLow, mulAdd(z, mulAdd(z, c, c), c), mulAdd(s, kTwoOverLn2Parts[1], linear.low));
  tail = mulAdd(cubeLow, third, tail);
  tail = mulAdd(cube.high, mulAdd(z, POLYNOMIAL(z, kPowLog2), kTwoThirdsOverLn2Parts[1]), tail);
  real high = split.e + (linear.high + mulAdd(cube.high, third, tail));
  return (Pair){high, fused(cube.high, third, (split.e - high) + linear.high) + tail};
#endif
}

HELPER real exp2OfProduct(real y, Pair logarithm) {
  real product = y * logarithm.high;
  Exponent e = nearestExponent(product, 1);
  real r = mulAdd(y, logarithm.low, fused(y, logarithm.high, -e.n));
  real power = mulAdd(r, POLYNOMIAL(r, kPowExp2), 1);
  real result = power * powerOfTwo(e);
  if (RARELY(!(magnitude(product) < kExponentBias - 1))) {
    real saturated = product < 0 ? 0 : product * kInfinity;
    result = magnitude(product) < kExponentReach ? scaled(power, e) : saturated;
  }
#if REAL_BITS == 64
  // Splitting the largest doubles overflows; they matter only beside a logarithm of zero.
  if (!__weft_has_fma()) result = product == 0 ? 1 : result;
#endif
  return result;
}

// The same for y (1 + relativeError).
HELPER real exp2OfProduct(real y, real relativeError, Pair logarithm) {
  logarithm.low = mulAdd(logarithm.high, relativeError, logarithm.low);
  return exp2OfProduct(y, logarithm);
}

// Every special case falls out of the product: zero times infinity is NaN.
BUILTIN real powr(real x, real y) { return exp2OfProduct(y, preciseLog2(x)); }

// Programs write the first four powers with a constant exponent, and then everything but these products folds away.
HELPER bool isLowPower(real y) { return within(integerPart(y), 1, 4) == y; }

HELPER real lowPower(real x, real y) {
  real square = x * x;
  return (y < 2 ? x : square) * (y < 3 ? 1 : y < 4 ? x : square);
}

BUILTIN real pow(real x, real y) {
  if (RARELY(isLowPower(y))) return lowPower(x, y);
  real result = powr(magnitude(x), y);
  bool signedOrUndefined = hasSignBit(x) || isNan(result);
  if (RARELY(signedOrUndefined)) {
    bool integer = integerPart(y) == y;
    bool odd = integer && 2 * integerPart(y * REAL(0.5)) != y;
    // With a constant exponent so little is left of this path that it would be merged with the common one.
    bool isOne = __weft_pin(x == 1);
    result = y == 0 || isOne || (x == -1 && integer) ? 1 : result;
    result = odd ? timesSign(result, x) : result;
    result = !integer && x < 0 && isFinite(x) ? kNan : result;
  }
  return result;
}

BUILTIN real pown(real x, int n) {
  if (RARELY(n >= 1 && n <= 4)) return lowPower(x, (real)n);
  Pair logarithm = preciseLog2(magnitude(x));
#if REAL_BITS == 32
  Pair y = orderedSum((real)(n & ~0xff), (real)(n & 0xff));
  real result = exp2OfProduct(y.high, y.low / y.high, logarithm);
#else
  real result = exp2OfProduct((real)n, logarithm);
#endif
  return n == 0 ? 1 : n & 1 ? timesSign(result, x) : result;
}

BUILTIN real rootn(real x, int n) {
  real y = 1 / (real)n;
  real result = exp2OfProduct(y, fused(-y, (real)n, 1), preciseLog2(magnitude(x)));
  return n & 1 ? timesSign(result, x) : n == 0 || x < 0 ? kNan : result;
}

VECTORIZE_VV(real, pow, real, real)
VECTORIZE_VV(real, powr, real, real)
VECTORIZE_VV(real, pown, real, int)
VECTORIZE_VV(real, rootn, real, int)
