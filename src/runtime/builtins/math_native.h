// The native_ and half_ functions, which exist for float only.
#pragma once

#include "math_exp.h"
#include "math_trig.h"

// 2^(x scale). Results below 2^-126.5 are zero and those above 2^127.5 infinite, so that one factor does the scaling.
// Filters call this once for each tap and wait for it, so the polynomial's terms are added up as a tree.
HELPER float quickExp2(float x, float scale) {
  x = within(x, -kExponentBias / scale, (kExponentBias + 1) / scale);
  Exponent e = nearestExponent(x, scale);
  float r = mulAdd(x, scale, -e.n), square = r * r;
  float low = mulAdd(square, mulAdd(r, kExp2[2], kExp2[1]), mulAdd(r, kExp2[0], 1));
  return mulAdd(square * square, mulAdd(r, kExp2[4], kExp2[3]), low) * powerOfTwo(e);
}

BUILTIN float native_exp2(float x) { return quickExp2(x, 1); }
BUILTIN float native_exp(float x) { return quickExp2(x, M_LOG2E_F); }
BUILTIN float native_exp10(float x) { return quickExp2(x, REAL(M_LN10 / M_LN2)); }
BUILTIN float native_log(float x) { return log(x); }
BUILTIN float native_log2(float x) { return log2(x); }
BUILTIN float native_log10(float x) { return log(x) * M_LOG10E_F; }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * log2(x)); }

// Without the reduction for large angles. These lose accuracy gradually from about 10^6.
BUILTIN float native_sin(float x) { return sinNearZero(foldForSin(x)); }
BUILTIN float native_cos(float x) { return sinNearZero(foldForCos(x)); }
BUILTIN float native_tan(float x) { return native_sin(x) / native_cos(x); }

// The exact instructions are as fast as an estimate and its refinement, and give the same bits on every CPU.
BUILTIN float native_sqrt(float x) { return squareRoot(x); }
BUILTIN float native_rsqrt(float x) { return 1 / squareRoot(x); }
BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float native_divide(float x, float y) { return x / y; }

// These keep every special case and the whole range of the full functions.
BUILTIN float half_exp(float x) { return exp(x); }
BUILTIN float half_exp2(float x) { return exp2(x); }
BUILTIN float half_exp10(float x) { return exp10(x); }
BUILTIN float half_log(float x) { return log(x); }
BUILTIN float half_log2(float x) { return log2(x); }
BUILTIN float half_log10(float x) { return log(x) * M_LOG10E_F; }
BUILTIN float half_powr(float x, float y) { return exp2(y * log2(x)); }
BUILTIN float half_sin(float x) { return sin(x); }
BUILTIN float half_cos(float x) { return cos(x); }
BUILTIN float half_tan(float x) { return tan(x); }
BUILTIN float half_sqrt(float x) { return squareRoot(x); }
BUILTIN float half_rsqrt(float x) { return 1 / squareRoot(x); }
BUILTIN float half_recip(float x) { return 1 / x; }
BUILTIN float half_divide(float x, float y) { return x / y; }

#define VECTORIZE_WITH_PREFIX(prefix)             \
  VECTORIZE_V(float, prefix##exp, float)          \
  VECTORIZE_V(float, prefix##exp2, float)         \
  VECTORIZE_V(float, prefix##exp10, float)        \
  VECTORIZE_V(float, prefix##log, float)          \
  VECTORIZE_V(float, prefix##log2, float)         \
  VECTORIZE_V(float, prefix##log10, float)        \
  VECTORIZE_VV(float, prefix##powr, float, float) \
  VECTORIZE_V(float, prefix##sin, float)          \
  VECTORIZE_V(float, prefix##cos, float)          \
  VECTORIZE_V(float, prefix##tan, float)          \
  VECTORIZE_V(float, prefix##sqrt, float)         \
  VECTORIZE_V(float, prefix##rsqrt, float)        \
  VECTORIZE_V(float, prefix##recip, float)        \
  VECTORIZE_VV(float, prefix##divide, float, float)
VECTORIZE_WITH_PREFIX(native_)
VECTORIZE_WITH_PREFIX(half_)
