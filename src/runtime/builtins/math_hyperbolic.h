// Hyperbolic functions and their inverses, from the exponential and log1p, in forms that do not cancel or overflow.
#pragma once

#include "math_exp.h"

// e^a / 2 for a >= 0. It stays finite a little longer than e^a does.
HELPER real halfExp(real a) {
  a = atMost(a, kExponentReach * REAL(M_LN2));
  Exponent e = nearestExponent(a, REAL(M_LOG2E));
  real power = 1 + expm1NearZero(minusMultiple(a, e.n, kLn2Parts));
  --e.biased;
  return scaled(power, e);
}

BUILTIN real sinh(real x) {
  real a = magnitude(x), z = a * a, rising = halfExp(a);
  real nearZero = mulAdd(a * z, POLYNOMIAL(z, kSinh), a);
  real farther = rising - REAL(0.25) / rising;
  return withSign(a < 1 ? nearZero : farther, x);
}

BUILTIN real cosh(real x) {
  real rising = halfExp(magnitude(x));
  return rising + REAL(0.25) / rising;
}

// t / (t + 2) with t = e^(2|x|) - 1. At the bound it has long rounded to 1.
BUILTIN real tanh(real x) {
  real twice = 2 * atMost(magnitude(x), 20);
  Exponent e = nearestExponent(twice, REAL(M_LOG2E));
  real scale = powerOfTwo(e);
  real t = mulAdd(expm1NearZero(minusMultiple(twice, e.n, kLn2Parts)), scale, scale - 1);
  return withSign(t / (t + 2), x);
}

// Past this both inverses equal log 2x, and soon the square would overflow.
static constant real kLargeHyperbolic = 1 / kEpsilon;

BUILTIN real asinh(real x) {
  real a = magnitude(x);
  real excess = a + a * a / (1 + squareRoot(mulAdd(a, a, 1)));
  bool large = a > kLargeHyperbolic;
  return withSign(log1p(large ? a : excess) + (large ? REAL(M_LN2) : 0), x);
}

BUILTIN real acosh(real x) {
  real t = x < 1 ? kNan : x - 1;
  real excess = t + squareRoot(mulAdd(t, t, 2 * t));
  bool large = x > kLargeHyperbolic;
  return log1p(large ? t : excess) + (large ? REAL(M_LN2) : 0);
}

BUILTIN real atanh(real x) {
  real a = magnitude(x);
  return withSign(REAL(0.5) * log1p(2 * a / (1 - a)), x);
}

VECTORIZE_V(real, sinh, real)
VECTORIZE_V(real, cosh, real)
VECTORIZE_V(real, tanh, real)
VECTORIZE_V(real, asinh, real)
VECTORIZE_V(real, acosh, real)
VECTORIZE_V(real, atanh, real)
