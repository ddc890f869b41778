// Functions whose results are exact or correctly rounded: rounding, signs, exponents, comparisons and fma.
#pragma once

#include "math_real.h"

BUILTIN real fabs(real x) { return magnitude(x); }
BUILTIN real copysign(real x, real y) { return withSign(x, y); }
BUILTIN real floor(real x) { return __builtin_elementwise_floor(x); }
BUILTIN real ceil(real x) { return __builtin_elementwise_ceil(x); }
BUILTIN real trunc(real x) { return integerPart(x); }
BUILTIN real rint(real x) { return nearestInteger(x); }

// Adding a whole half would carry the number just below a half up to 1.
BUILTIN real round(real x) { return integerPart(x + withSign(REAL(0.5) - kEpsilon / 4, x)); }

// These stay whole vectors, since kernels that are vectorized by hand consist of little else.
#define DEFINE_MULTIPLY_ADD(N, T)                                                         \
  BUILTIN T##N fma(T##N a, T##N b, T##N c) { return __builtin_elementwise_fma(a, b, c); } \
  BUILTIN T##N mad(T##N a, T##N b, T##N c) { _Pragma("OPENCL FP_CONTRACT ON") return a * b + c; }
EACH_WIDTH(DEFINE_MULTIPLY_ADD, real)

BUILTIN real fmin(real x, real y) { return isNan(y) ? x : x < y ? x : y; }
BUILTIN real fmax(real x, real y) { return isNan(y) ? x : x > y ? x : y; }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }

BUILTIN real minmag(real x, real y) {
  real tie = fmin(x, y);
  return magnitude(x) < magnitude(y) ? x : magnitude(y) < magnitude(x) ? y : tie;
}

BUILTIN real maxmag(real x, real y) {
  real tie = fmax(x, y);
  return magnitude(x) > magnitude(y) ? x : magnitude(y) > magnitude(x) ? y : tie;
}

BUILTIN real nan(Bits code) { return fromBits(bitsOf(kNan) | (code & kFractionMask)); }

BUILTIN real nextafter(real x, real y) {
  real neighbour = fromBits(bitsOf(x) + ((x < y) == (x > 0) ? 1 : -1));
  real next = x == 0 ? withSign(fromBits(1), y) : neighbour;
  return __builtin_isunordered(x, y) ? kNan : x == y ? y : next;
}

BUILTIN real modf(real x, private real* whole) {
  *whole = integerPart(x);
  return withSign(x == *whole ? 0 : x - *whole, x);
}

BUILTIN real fract(real x, private real* whole) {
  *whole = __builtin_elementwise_floor(x);
  real fraction = atMost(x - *whole, 1 - kEpsilon / 2);
  return x == 0 || magnitude(x) == kInfinity ? withSign(0, x) : fraction;
}

HELPER int normalExponent(int n) {
  return n < 1 - kExponentBias ? 1 - kExponentBias : n > kExponentBias ? kExponentBias : n;
}

// The largest step comes last, so a denormal result is rounded only once.
BUILTIN real ldexp(real x, int n) {
  int last = normalExponent(n);
  int middle = normalExponent(n - last);
  int first = normalExponent(n - last - middle);
  return x * powerOfTwo(first) * powerOfTwo(middle) * powerOfTwo(last);
}

BUILTIN real frexp(real x, private int* exponent) {
  bool denormal = magnitude(x) < kSmallestNormal;
  real normal = x * (denormal ? 1 / kEpsilon : 1);
  int biased = (int)(bitsOf(magnitude(normal)) >> kFractionBits) - (denormal ? kFractionBits : 0);
  bool ordinary = isFinite(x) && x != 0;
  *exponent = ordinary ? biased - (kExponentBias - 1) : 0;
  return ordinary ? fromBits((bitsOf(normal) & (kSignBit | kFractionMask)) | bitsOf(REAL(0.5))) : x;
}

BUILTIN int ilogb(real x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? FP_ILOGB0 : isNan(x) ? FP_ILOGBNAN : isFinite(x) ? exponent - 1 : INT_MAX;
}

BUILTIN real logb(real x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? -kInfinity : isFinite(x) ? (real)(exponent - 1) : x * x;
}

VECTORIZE_V(real, fabs, real)
VECTORIZE_VV(real, copysign, real, real)
VECTORIZE_V(real, floor, real)
VECTORIZE_V(real, ceil, real)
VECTORIZE_V(real, trunc, real)
VECTORIZE_V(real, rint, real)
VECTORIZE_V(real, round, real)
VECTORIZE_VV(real, fmin, real, real)
VECTORIZE_VS(real, fmin, real, real)
VECTORIZE_VV(real, fmax, real, real)
VECTORIZE_VS(real, fmax, real, real)
VECTORIZE_VV(real, fdim, real, real)
VECTORIZE_VV(real, minmag, real, real)
VECTORIZE_VV(real, maxmag, real, real)
VECTORIZE_V(real, nan, Bits)
VECTORIZE_VV(real, nextafter, real, real)
VECTORIZE_VP(real, modf, real, real)
VECTORIZE_VP(real, fract, real, real)
VECTORIZE_VV(real, ldexp, real, int)
VECTORIZE_VS(real, ldexp, real, int)
VECTORIZE_VP(real, frexp, real, int)
VECTORIZE_V(int, ilogb, real)
VECTORIZE_V(real, logb, real)
