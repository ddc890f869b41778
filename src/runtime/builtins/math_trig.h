// Sine, cosine and tangent. The argument loses a multiple of pi, or of pi/2 for the tangent. A cosine is then a shifted
// sine, so one polynomial serves every quadrant.
#pragma once

#include "math_small_angles.h"
#include "precompiled/large_arguments.h"

// Up to here three parts of pi are enough, and the nearest multiple is found closely enough for the polynomials.
static constant real kLargestQuickAngle = BY_PRECISION(0x1p20f, 0x1p36);

// x - n unit pi, where `unit` is a constant power of two.
HELPER real minusMultipleOfPi(real x, real n, real unit) {
  return fused(n, -unit * kPiParts[2], fused(n, -unit * kPiParts[1], fused(n, -unit * kPiParts[0], x)));
}

// `rounded` is an integer plus kRounder.
HELPER real negatedIfOdd(real x, real rounded) { return fromBits(bitsOf(x) ^ (bitsOf(rounded) << (REAL_BITS - 1))); }

// An angle within ±pi/2 whose sine is sin x, or cos x.
HELPER real foldForSin(real x) {
  real rounded = mulAdd(x, REAL(M_1_PI), kRounder);
  return negatedIfOdd(minusMultipleOfPi(x, rounded - kRounder, 1), rounded);
}

HELPER real foldForCos(real x) {
  real rounded = mulAdd(x, REAL(M_1_PI), REAL(0.5)) + kRounder;
  return negatedIfOdd(minusMultipleOfPi(x, rounded - kRounder - REAL(0.5), 1), rounded);
}

HELPER bool isLargeAngle(real x) { return magnitude(x) > kLargestQuickAngle; }

// The rare path comes last and replaces the whole result, so that the rest can leave a loop that does not change x.
BUILTIN real sin(real x) {
  real result = sinNearZero(foldForSin(x));
  if (RARELY(isLargeAngle(x))) result = (real)__weft_large_sine(x, 0);
  return result;
}

BUILTIN real cos(real x) {
  real result = sinNearZero(foldForCos(x));
  if (RARELY(isLargeAngle(x))) result = (real)__weft_large_sine(x, 1);
  return result;
}

// x = r + n pi/2 with |r| <= pi/4.
typedef struct {
  real r;
  Bits n;  // right in its low bits
} QuarterTurns;

HELPER QuarterTurns splitQuarterTurns(real x) {
  // A rounded product could pick a multiple that leaves r beyond the range of the polynomials.
  real rounded = fused(x, REAL(M_2_PI), kRounder);
  return (QuarterTurns){minusMultipleOfPi(x, rounded - kRounder, REAL(0.5)), bitsOf(rounded)};
}

// One reduction and two short polynomials serve both results.
BUILTIN real sincos(real x, private real* cosine) {
  QuarterTurns split = splitQuarterTurns(x);
  real z = split.r * split.r;
  real ofSin = split.r * mulAdd(z, POLYNOMIAL(z, kShortSin), 1), ofCos = mulAdd(z, POLYNOMIAL(z, kShortCos), 1);
  Bits inOddQuadrant = split.n << (REAL_BITS - 1), inLowerHalf = split.n << (REAL_BITS - 2);
  bool swapped = (SignedBits)inOddQuadrant < 0;
  real sine = timesSign(swapped ? ofCos : ofSin, fromBits(inLowerHalf));
  *cosine = timesSign(swapped ? ofSin : ofCos, fromBits(inLowerHalf ^ inOddQuadrant));
  if (RARELY(isLargeAngle(x))) {
    sine = (real)__weft_large_sine(x, 0);
    *cosine = (real)__weft_large_sine(x, 1);
  }
  return sine;
}

BUILTIN real tan(real x) {
  QuarterTurns split = splitQuarterTurns(x);
  real result = tanNearZero(split.r, split.n & 1);
  if (RARELY(isLargeAngle(x))) result = (real)__weft_large_tangent(x);
  return result;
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
