// Sine, cosine and tangent. The argument loses a multiple of pi, or of pi/2 for the tangent. A cosine is then a shifted
// sine, so one polynomial serves every quadrant.
#pragma once

#include "math_real.h"

// Up to here three parts of pi are enough, and the nearest multiple is found closely enough for the polynomials.
static constant real kLargestQuickAngle = BY_PRECISION(0x1p17f, 0x1p36);

HELPER real minusHalfTurns(real x, real n) {
  return fused(n, -kPiParts[2], fused(n, -kPiParts[1], fused(n, -kPiParts[0], x)));
}

// `rounded` is an integer plus kRounder.
HELPER real negatedIfOdd(real x, real rounded) { return fromBits(bitsOf(x) ^ (bitsOf(rounded) << (REAL_BITS - 1))); }

// For |r| <= pi/2. Rounding must not push the result past 1, which would give a NaN to whoever takes its arcsine.
HELPER real sinNearZero(real r) {
  real z = r * r;
  return within(r * mulAdd(z, POLYNOMIAL(z, kSin), 1), -1, 1);
}

// tan r, or -cot r, for |r| <= pi/4. The polynomial is for r cot r, which needs half the terms of the tangent's.
HELPER real tanNearZero(real r, bool quarterTurnOn) {
  real z = r * r;
  real rCotR = mulAdd(z, POLYNOMIAL(z, kCot), 1);
  return (quarterTurnOn ? -rCotR : r) / (quarterTurnOn ? r : rCotR);
}

// An angle within ±pi/2 whose sine is sin x, or cos x.
HELPER real foldForSin(real x) {
  real rounded = mulAdd(x, REAL(M_1_PI), kRounder);
  return negatedIfOdd(minusHalfTurns(x, rounded - kRounder), rounded);
}

HELPER real foldForCos(real x) {
  real rounded = mulAdd(x, REAL(M_1_PI), REAL(0.5)) + kRounder;
  return negatedIfOdd(minusHalfTurns(x, rounded - kRounder - REAL(0.5)), rounded);
}

HELPER bool isLargeAngle(real x) { return magnitude(x) > kLargestQuickAngle; }

BUILTIN real sin(real x) {
  real r = foldForSin(x);
  if (RARELY(isLargeAngle(x))) r = (real)__weft_fold_for_sine(x, 0);
  return sinNearZero(r);
}

BUILTIN real cos(real x) {
  real r = foldForCos(x);
  if (RARELY(isLargeAngle(x))) r = (real)__weft_fold_for_sine(x, 1);
  return sinNearZero(r);
}

BUILTIN real sincos(real x, private real* cosine) {
  *cosine = cos(x);
  return sin(x);
}

BUILTIN real tan(real x) {
  real rounded = mulAdd(x, REAL(M_2_PI), kRounder);
  real r = minusHalfTurns(x, (rounded - kRounder) * REAL(0.5));
  bool odd = bitsOf(rounded) & 1;
  if (RARELY(isLargeAngle(x))) {
    real forSin = (real)__weft_fold_for_sine(x, 0), forCos = (real)__weft_fold_for_sine(x, 1);
    odd = magnitude(forCos) < magnitude(forSin);
    r = odd ? timesSign(-forCos, forSin) : timesSign(forSin, forCos);
  }
  return tanNearZero(r, odd);
}

HELPER real timesPi(real x) { return mulAdd(x, kPiParts[0], x * kPiParts[1]); }

// Exact, and within ±1.
HELPER real minusNearestEven(real x) { return mulAdd(nearestInteger(x * REAL(0.5)), -2, x); }

BUILTIN real sinpi(real x) {
  real t = minusNearestEven(x), a = magnitude(t);
  real r = atMost(a, 1 - a);
  return timesSign(sinNearZero(timesPi(r)), r == 0 ? x : t);
}

BUILTIN real cospi(real x) { return sinNearZero(timesPi(REAL(0.5) - magnitude(minusNearestEven(x)))); }

BUILTIN real tanpi(real x) {
  real t = x - nearestInteger(x), a = magnitude(t);
  real result = tanNearZero(timesPi(atMost(a, REAL(0.5) - a)), a > REAL(0.25));
  real signAtInteger = minusNearestEven(x) == 0 ? x : -x;
  return withSign(result, t == 0 ? signAtInteger : t);
}

VECTORIZE_V(real, sin, real)
VECTORIZE_V(real, cos, real)
VECTORIZE_VP(real, sincos, real, real)
VECTORIZE_V(real, tan, real)
VECTORIZE_V(real, sinpi, real)
VECTORIZE_V(real, cospi, real)
VECTORIZE_V(real, tanpi, real)
