// The math built-ins for half. Float has 13 more bits, so its functions' errors vanish in the rounding.
#include "elementwise.h"

// `inFloat` is the float function that does the work.
#define THROUGH_V(N, name, inFloat) \
  BUILTIN half##N name(half##N x) { return ROUNDED(N, inFloat(WIDENED(N, x))); }
#define THROUGH_VV(N, name) \
  BUILTIN half##N name(half##N x, half##N y) { return ROUNDED(N, name(WIDENED(N, x), WIDENED(N, y))); }
#define THROUGH_VN(N, name, I) \
  BUILTIN half##N name(half##N x, I n) { return ROUNDED(N, name(WIDENED(N, x), n)); }
#define THROUGH_VI(N, name) THROUGH_VN(N, name, int##N)

#define OF_ONE(name) EACH_WIDTH(THROUGH_V, name, name)
#define OF_TWO(name) EACH_WIDTH(THROUGH_VV, name)

OF_ONE(acos)
OF_ONE(acosh)
OF_ONE(acospi)
OF_ONE(asin)
OF_ONE(asinh)
OF_ONE(asinpi)
OF_ONE(atan)
OF_ONE(atanh)
OF_ONE(atanpi)
OF_ONE(cbrt)
OF_ONE(cosh)
OF_ONE(cospi)
OF_ONE(erf)
OF_ONE(erfc)
OF_ONE(expm1)
OF_ONE(lgamma)
OF_ONE(log)
OF_ONE(log10)
OF_ONE(log1p)
OF_ONE(log2)
OF_ONE(logb)
OF_ONE(round)
OF_ONE(rsqrt)
OF_ONE(sinh)
OF_ONE(sinpi)
OF_ONE(tanh)
OF_ONE(tanpi)
OF_ONE(tgamma)
OF_TWO(atan2)
OF_TWO(atan2pi)
OF_TWO(fdim)
OF_TWO(fmod)
OF_TWO(hypot)
OF_TWO(maxmag)
OF_TWO(minmag)
OF_TWO(pow)
OF_TWO(powr)
OF_TWO(remainder)
EACH_WIDTH(THROUGH_VI, ldexp)
EACH_VECTOR_WIDTH(THROUGH_VN, ldexp, int)
EACH_WIDTH(THROUGH_VI, pown)
EACH_WIDTH(THROUGH_VI, rootn)

// The native forms fall short only for angles and results that no half reaches.
EACH_WIDTH(THROUGH_V, cos, native_cos)
EACH_WIDTH(THROUGH_V, exp, native_exp)
EACH_WIDTH(THROUGH_V, exp10, native_exp10)
EACH_WIDTH(THROUGH_V, exp2, native_exp2)
EACH_WIDTH(THROUGH_V, sin, native_sin)
EACH_WIDTH(THROUGH_V, tan, native_tan)

// These stay operations on halves, for which some CPUs have instructions.
#define DEFINE_OPERATIONS(N, unused)                                                                     \
  BUILTIN half##N fabs(half##N x) { return MAGNITUDE(x); }                                               \
  BUILTIN half##N copysign(half##N x, half##N y) { return __builtin_elementwise_copysign(x, y); }        \
  BUILTIN half##N floor(half##N x) { return __builtin_elementwise_floor(x); }                            \
  BUILTIN half##N ceil(half##N x) { return __builtin_elementwise_ceil(x); }                              \
  BUILTIN half##N trunc(half##N x) { return __builtin_elementwise_trunc(x); }                            \
  BUILTIN half##N rint(half##N x) { return __builtin_elementwise_roundeven(x); }                         \
  BUILTIN half##N sqrt(half##N x) { return __builtin_elementwise_sqrt(x); }                              \
  BUILTIN half##N fma(half##N a, half##N b, half##N c) { return __builtin_elementwise_fma(a, b, c); }    \
  BUILTIN half##N mad(half##N a, half##N b, half##N c) { _Pragma("OPENCL FP_CONTRACT ON") return a * b + c; }
EACH_WIDTH(DEFINE_OPERATIONS, )

BUILTIN half fmin(half x, half y) { return y != y ? x : x < y ? x : y; }
BUILTIN half fmax(half x, half y) { return y != y ? x : x > y ? x : y; }
BUILTIN int ilogb(half x) { return ilogb((float)x); }
BUILTIN half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }

BUILTIN half nextafter(half x, half y) {
  half neighbour = as_half((short)(as_short(x) + ((x < y) == (x > 0) ? 1 : -1)));
  half next = x == 0 ? __builtin_elementwise_copysign(0x1p-24h, y) : neighbour;
  return __builtin_isunordered(x, y) ? (half)NAN : x == y ? y : next;
}

BUILTIN half fract(half x, private half* whole) {
  float floored;
  const float fraction = fract((float)x, &floored), belowOne = 0x1.ffcp-1f;
  *whole = (half)floored;
  return (half)(belowOne < fraction ? belowOne : fraction);
}

BUILTIN half modf(half x, private half* whole) {
  float truncated;
  const float fraction = modf((float)x, &truncated);
  *whole = (half)truncated;
  return (half)fraction;
}

BUILTIN half sincos(half x, private half* cosine) {
  *cosine = cos(x);
  return sin(x);
}

BUILTIN half frexp(half x, private int* exponent) { return (half)frexp((float)x, exponent); }
BUILTIN half lgamma_r(half x, private int* sign) { return (half)lgamma_r((float)x, sign); }
BUILTIN half remquo(half x, half y, private int* quotient) { return (half)remquo((float)x, (float)y, quotient); }

VECTORIZE_VV(half, fmin, half, half)
VECTORIZE_VS(half, fmin, half, half)
VECTORIZE_VV(half, fmax, half, half)
VECTORIZE_VS(half, fmax, half, half)
VECTORIZE_V(int, ilogb, half)
VECTORIZE_V(half, nan, ushort)
VECTORIZE_VV(half, nextafter, half, half)
VECTORIZE_VP(half, fract, half, half)
VECTORIZE_VP(half, modf, half, half)
VECTORIZE_VP(half, sincos, half, half)
VECTORIZE_VP(half, frexp, half, int)
VECTORIZE_VP(half, lgamma_r, half, int)
VECTORIZE_VVP(half, remquo, half, half, int)
