// Remainders, all exact. A quotient that fits the significand takes one division and one fused multiply-add.
#pragma once

#include "math_real.h"
#include "precompiled/large_arguments.h"

// remquo promises the quotient modulo this.
enum { kQuotientModulus = 128 };

typedef struct {
  real quotient;  // right modulo kQuotientModulus
  real remainder;
} Division;

// Truncating division of magnitudes.
HELPER Division divide(real a, real b) {
  if (RARELY(!(a < b * (REAL(0.5) / kEpsilon)))) a = (real)__weft_long_remainder(a, b * kQuotientModulus);
  real quotient = integerPart(a / b), remainder = fused(-quotient, b, a);
#if REAL_BITS == 64
  // A split product can overflow where a fused one does not.
  if (!__weft_has_fma()) remainder = b > 1 ? 2 * fused(-quotient, b * 0.5, a * 0.5) : remainder;
#endif
  remainder = a < b ? a : remainder;
  // The division may have rounded up to the next integer.
  bool over = remainder < 0;
  return (Division){quotient - (over ? 1 : 0), remainder + (over ? b : 0)};
}

BUILTIN real fmod(real x, real y) { return withSign(divide(magnitude(x), magnitude(y)).remainder, x); }

BUILTIN real remquo(real x, real y, private int* quotient) {
  real b = magnitude(y);
  Division d = divide(magnitude(x), b);
  int lowBits = (int)bitsOf(d.quotient + 1 / kEpsilon) & (kQuotientModulus - 1);
  real toNext = b - d.remainder;
  bool roundUp = d.remainder > toNext || (d.remainder == toNext && (lowBits & 1));
  lowBits = isNan(d.remainder) ? 0 : (lowBits + roundUp) & (kQuotientModulus - 1);
  *quotient = hasSignBit(x) != hasSignBit(y) ? -lowBits : lowBits;
  return timesSign(roundUp ? -toNext : d.remainder, x);
}

BUILTIN real remainder(real x, real y) {
  int quotient;
  return remquo(x, y, &quotient);
}

VECTORIZE_VV(real, fmod, real, real)
VECTORIZE_VV(real, remainder, real, real)
VECTORIZE_VVP(real, remquo, real, real, int)
