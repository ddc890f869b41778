// Square and cube roots. The coefficients are those of binomial series.
#pragma once

#include "math_real.h"

BUILTIN real sqrt(real x) { return squareRoot(x); }
BUILTIN real rsqrt(real x) { return 1 / squareRoot(x); }

// a^(-1/3) within 4%: a number's bits, read as an integer, are close to a linear function of its logarithm.
HELPER real guessInverseCubeRoot(real a) {
  enum { kLowBits = REAL_BITS - 32 };
  float intercept = (kExponentBias * 4 / 3.0 - 0.066) * (1 << (kFractionBits - kLowBits));
  int upperWord = (int)(bitsOf(a) >> kLowBits);
  return fromBits((Bits)(uint)((int)intercept - (int)((float)upperWord * (1 / 3.0f))) << kLowBits);
}

BUILTIN real cbrt(real x) {
  real a = magnitude(x), scale = withSign(1, x);
  if (RARELY(!isPositiveNormal(a))) {
    bool denormal = a > 0 && a < kSmallestNormal;
    scale *= denormal ? REAL(0x1p-18) : a;
    a = denormal ? a * REAL(0x1p54) : 1;
  }
  // With h = 1 - a r^3, the inverse root is r (1 - h)^(-1/3) and the root is a r^2 (1 - h)^(-2/3).
  real r = guessInverseCubeRoot(a);
  real h = mulAdd(-a * r, r * r, 1);
  r = mulAdd(r * h, mulAdd(h, mulAdd(h, REAL(14.0 / 81), REAL(2.0 / 9)), REAL(1.0 / 3)), r);
  real root = a * r * r;
  h = mulAdd(-root, r, 1);
  real series = BY_PRECISION(REAL(5.0 / 9), mulAdd(h, REAL(40.0 / 81), REAL(5.0 / 9)));
  return mulAdd(root * h, mulAdd(h, series, REAL(2.0 / 3)), root) * scale;
}

BUILTIN real hypot(real x, real y) {
  real square = mulAdd(x, x, y * y), scale = 1;
  if (RARELY(!isPositiveNormal(square))) {
    bool infinite = magnitude(x) == kInfinity || magnitude(y) == kInfinity;
    real up = BY_PRECISION(0x1p90f, 0x1p600);
    real factor = square < 1 ? up : 1 / up;
    scale = square < 1 ? 1 / up : up;
    x *= factor;
    y *= factor;
    square = infinite ? kInfinity : mulAdd(x, x, y * y);
  }
  return squareRoot(square) * scale;
}

VECTORIZE_V(real, sqrt, real)
VECTORIZE_V(real, rsqrt, real)
VECTORIZE_V(real, cbrt, real)
VECTORIZE_VV(real, hypot, real, real)
