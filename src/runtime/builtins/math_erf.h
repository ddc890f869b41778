// The error functions. erfc a is e^(-a^2) times one rational function, all the way to where it underflows.
#pragma once

#include "math_exp.h"

HELPER real erfcOfMagnitude(real x) {
  real a = atMost(magnitude(x), BY_PRECISION(10.25f, 27.3125));
  Exponent e = nearestExponent(a * a, REAL(-M_LOG2E));
  // The square must not be rounded: the exponential would magnify that error by a^2.
  real r = mulAdd(e.n, -kLn2Parts[1], fused(-a, a, e.n * -kLn2Parts[0]));
  return scaled(expNearZero(r) * (POLYNOMIAL(a, kErfc) / POLYNOMIAL(a, kErfcDenominator)), e);
}

BUILTIN real erfc(real x) {
  real tail = erfcOfMagnitude(x);
  return x < 0 ? 2 - tail : tail;
}

BUILTIN real erf(real x) {
  real a = magnitude(x), z = a * a;
#if REAL_BITS == 32
  real result = atMost(a * (POLYNOMIAL(z, kErf) / POLYNOMIAL(z, kErfDenominator)), 1);
  return withSign(a > 3.92f ? 1 : result, x);
#else
  // Both sides are long enough for a vector to gain by skipping one.
  return withSign(a < 1 ? a * POLYNOMIAL(z, kErf) : 1 - erfcOfMagnitude(a), x);
#endif
}

VECTORIZE_V(real, erf, real)
VECTORIZE_V(real, erfc, real)
