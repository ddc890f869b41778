// Logarithms: x = 2^e (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and log(1 + f) from a polynomial.
#pragma once

#include "math_real.h"

typedef struct {
  real e;
  real f;
} LogArgument;

HELPER LogArgument splitNormal(real x) {
  Bits lowest = bitsOf(REAL(M_SQRT1_2));
#if REAL_BITS == 32
  Bits offset = bitsOf(x) - lowest;
  real e = (real)((int)offset >> kFractionBits);
#else
  Bits offset = bitsOf(x) - lowest + bitsOf(1);
  real e = fromBits((offset >> kFractionBits) | bitsOf(kRounder)) - (kRounder + kExponentBias);
#endif
  return (LogArgument){e, fromBits((offset & kFractionMask) + lowest) - 1};
}

// Where the logarithm is infinite or NaN, so is e, and f stays finite.
HELPER LogArgument splitForLog(real x) {
  LogArgument split = splitNormal(x);
  if (RARELY(!isPositiveNormal(x))) {
    split = splitNormal(x * (1 / kEpsilon));
    real ofPositive = x == kInfinity ? kInfinity : split.e - kFractionBits;
    split.e = x > 0 ? ofPositive : x == 0 ? -kInfinity : kNan;
  }
  return split;
}

// log(1 + f) = f + a b, with the product left for the caller to fuse.
typedef struct {
  real a;
  real b;
} LogTail;

HELPER LogTail logTail(real f) {
#if REAL_BITS == 32
  return (LogTail){f * f, POLYNOMIAL(f, kLog)};
#else
  // A division halves the number of terms; 2s = f - s f keeps its rounding out of the leading one.
  real s = f / (2 + f), z = s * s;
  return (LogTail){s, mulAdd(z, POLYNOMIAL(z, kLog), -f)};
#endif
}

BUILTIN real log(real x) {
  LogArgument split = splitForLog(x);
  LogTail tail = logTail(split.f);
  return mulAdd(split.e, REAL(M_LN2), mulAdd(tail.a, tail.b, split.f));
}

BUILTIN real log2(real x) {
  LogArgument split = splitForLog(x);
  LogTail tail = logTail(split.f);
  return mulAdd(mulAdd(tail.a, tail.b, split.f), REAL(M_LOG2E), split.e);
}

// Small terms are summed first, which makes the powers of ten exact: programs count digits with this.
BUILTIN real log10(real x) {
  LogArgument split = splitForLog(x);
  LogTail tail = logTail(split.f);
  real small = mulAdd(tail.a * tail.b, REAL(M_LOG10E), split.e * kLog10Of2Parts[1]);
  return mulAdd(split.e, kLog10Of2Parts[0], mulAdd(split.f, REAL(M_LOG10E), small));
}

BUILTIN real log1p(real x) {
  real sum = 1 + x;
  LogArgument split = splitNormal(sum);
  LogTail tail = logTail(split.f);
  real lostInSum = (x - (sum - 1)) / sum;
  real small = mulAdd(tail.a, tail.b, mulAdd(split.e, kLn2Parts[1], lostInSum));
  real result = withSign(mulAdd(split.e, kLn2Parts[0], split.f) + small, x);
  if (RARELY(!isPositiveNormal(sum))) result = sum > 0 ? kInfinity : sum == 0 ? -kInfinity : kNan;
  return result;
}

VECTORIZE_V(real, log, real)
VECTORIZE_V(real, log2, real)
VECTORIZE_V(real, log10, real)
VECTORIZE_V(real, log1p, real)
