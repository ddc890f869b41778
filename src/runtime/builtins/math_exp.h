// Exponentials: b^x = 2^n b^r with n the integer nearest to x log2(b), and b^r from a polynomial.
#pragma once

#include "math_real.h"

// Beyond 2^±kExponentReach every result is infinite or zero.
static constant real kExponentReach = kExponentBias + kFractionBits + 3;

// An integer n with |n| <= kExponentReach, and a word whose low bits hold n plus twice the exponent bias.
typedef struct {
  real n;
  Bits biased;
} Exponent;

HELPER Exponent nearestExponent(real x, real scale) {
  real rounder = kRounder + 2 * kExponentBias;
  real sum = mulAdd(x, scale, rounder);
  return (Exponent){sum - rounder, bitsOf(sum)};
}

// 2^n, if that is a normal number.
HELPER real powerOfTwo(Exponent e) { return fromBits((e.biased - kExponentBias) << kFractionBits); }

// x 2^n. Two factors reach denormals and infinity for less than a test and a branch would cost.
HELPER real scaled(real x, Exponent e) {
  Bits first = e.biased >> 1 << kFractionBits;
  return x * fromBits(first) * fromBits((e.biased << kFractionBits) - first);
}

HELPER real minusMultiple(real x, real n, constant real* parts) {
  return mulAdd(n, -parts[1], mulAdd(n, -parts[0], x));
}

// These take |r| <= ln(2) / 2, or 1/2 for base 2.
HELPER real expNearZero(real r) { return mulAdd(r, POLYNOMIAL(r, kExp), 1); }
HELPER real exp2NearZero(real r) { return mulAdd(r, POLYNOMIAL(r, kExp2), 1); }
HELPER real expm1NearZero(real r) { return mulAdd(r * r, POLYNOMIAL(r, kExpm1), r); }

HELPER real withinReach(real x, real logOfTwo) {
  return within(x, -kExponentReach * logOfTwo, kExponentReach * logOfTwo);
}

BUILTIN real exp(real x) {
  x = withinReach(x, REAL(M_LN2));
  Exponent e = nearestExponent(x, REAL(M_LOG2E));
  return scaled(expNearZero(minusMultiple(x, e.n, kLn2Parts)), e);
}

BUILTIN real exp2(real x) {
  x = withinReach(x, 1);
  Exponent e = nearestExponent(x, 1);
  return scaled(exp2NearZero(x - e.n), e);
}

BUILTIN real exp10(real x) {
  x = withinReach(x, REAL(M_LN2 / M_LN10));
  Exponent e = nearestExponent(x, REAL(M_LN10 / M_LN2));
  real r = minusMultiple(x, e.n, kLog10Of2Parts);
  return scaled(mulAdd(r, POLYNOMIAL(r, kExp10), 1), e);
}

// Works with half the result, because 2^n overflows a little before the result does.
BUILTIN real expm1(real x) {
  real bounded = within(x, -40, BY_PRECISION(89.0f, 710.0));
  Exponent e = nearestExponent(bounded, REAL(M_LOG2E));
  real small = expm1NearZero(minusMultiple(bounded, e.n, kLn2Parts));
  --e.biased;
  real halfScale = powerOfTwo(e);
  real result = 2 * mulAdd(small, halfScale, halfScale - REAL(0.5));
  return magnitude(x) < kEpsilon / 2 ? x : result;
}

VECTORIZE_V(real, exp, real)
VECTORIZE_V(real, exp2, real)
VECTORIZE_V(real, exp10, real)
VECTORIZE_V(real, expm1, real)
