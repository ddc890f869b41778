// Common functions (6.12.4).
#include "elementwise.h"

#pragma OPENCL FP_CONTRACT ON

// S is the type of the arguments that may stay scalars: T##N or T.
#define DEFINE_CHOICES(N, T, S)                                                                      \
  BUILTIN T##N min(T##N x, S y) { return y < x ? (T##N)(y) : x; }                                    \
  BUILTIN T##N max(T##N x, S y) { return x < y ? (T##N)(y) : x; }                                    \
  /* Defined as fmin(fmax()), NaN included. Each is one instruction when its bound is a constant. */ \
  BUILTIN T##N clamp(T##N x, S low, S high) {                                                        \
    return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, (T##N)(low)), (T##N)(high)); \
  }                                                                                                  \
  BUILTIN T##N step(S edge, T##N x) { return x < edge ? (T##N)(0) : (T##N)(1); }

#define DEFINE_EXACT_WIDTH(N, T)                                   \
  DEFINE_CHOICES(N, T, T##N)                                       \
  BUILTIN T##N sign(T##N x) {                                      \
    const T##N one = __builtin_elementwise_copysign((T##N)(1), x); \
    const T##N zero = x == (T)0 ? x : (T##N)(0);                   \
    return MAGNITUDE(x) > (T)0 ? one : zero;                       \
  }

#define DEFINE_EXACT(T, U, BITS) EACH_WIDTH(DEFINE_EXACT_WIDTH, T) EACH_VECTOR_WIDTH(DEFINE_CHOICES, T, T)
EACH_REAL(DEFINE_EXACT)
FOR_HALF(DEFINE_EXACT)

#define DEFINE_BLENDS(N, T, S)                                      \
  BUILTIN T##N mix(T##N x, T##N y, S a) { return x + (y - x) * a; } \
  BUILTIN T##N smoothstep(S edge0, S edge1, T##N x) {               \
    T##N t = (x - edge0) / (edge1 - edge0);                         \
    t = t > (T)0 ? t : (T##N)(0);                                   \
    t = t < (T)1 ? t : (T##N)(1);                                   \
    return t * t * ((T)3 - (T)2 * t);                               \
  }

#define DEFINE_ROUNDED_WIDTH(N, T)                             \
  DEFINE_BLENDS(N, T, T##N)                                    \
  BUILTIN T##N degrees(T##N x) { return x * (T)(180 / M_PI); } \
  BUILTIN T##N radians(T##N x) { return x * (T)(M_PI / 180); }

#define DEFINE_ROUNDED(T, U, BITS) EACH_WIDTH(DEFINE_ROUNDED_WIDTH, T) EACH_VECTOR_WIDTH(DEFINE_BLENDS, T, T)
EACH_REAL(DEFINE_ROUNDED)

// M is the width of the arguments that may stay scalars.
#define DEFINE_HALF_BLENDS(N, M)                                                       \
  BUILTIN half##N mix(half##N x, half##N y, half##M a) {                               \
    return ROUNDED(N, mix(WIDENED(N, x), WIDENED(N, y), WIDENED(M, a)));               \
  }                                                                                    \
  BUILTIN half##N smoothstep(half##M edge0, half##M edge1, half##N x) {                \
    return ROUNDED(N, smoothstep(WIDENED(M, edge0), WIDENED(M, edge1), WIDENED(N, x))); \
  }

#define DEFINE_HALF_WIDTH(N, unused)                                                \
  DEFINE_HALF_BLENDS(N, N)                                                          \
  BUILTIN half##N degrees(half##N x) { return ROUNDED(N, degrees(WIDENED(N, x))); } \
  BUILTIN half##N radians(half##N x) { return ROUNDED(N, radians(WIDENED(N, x))); }
EACH_WIDTH(DEFINE_HALF_WIDTH, )
EACH_VECTOR_WIDTH(DEFINE_HALF_BLENDS, )
