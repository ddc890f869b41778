// Common functions (6.12.4).
#include "elementwise.h"

#pragma OPENCL FP_CONTRACT ON

// S is the type of the arguments that may stay scalars: T##N or T.
#define DEFINE_MIXED(N, T, S)                                                                        \
  BUILTIN T##N min(T##N x, S y) { return y < x ? (T##N)(y) : x; }                                    \
  BUILTIN T##N max(T##N x, S y) { return x < y ? (T##N)(y) : x; }                                    \
  /* Defined as fmin(fmax()), NaN included. Each is one instruction when its bound is a constant. */ \
  BUILTIN T##N clamp(T##N x, S low, S high) {                                                        \
    return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, (T##N)(low)), (T##N)(high)); \
  }                                                                                                  \
  BUILTIN T##N mix(T##N x, T##N y, S a) { return x + (y - x) * a; }                                  \
  BUILTIN T##N step(S edge, T##N x) { return x < edge ? (T##N)(0) : (T##N)(1); }                     \
  BUILTIN T##N smoothstep(S edge0, S edge1, T##N x) {                                                \
    T##N t = (x - edge0) / (edge1 - edge0);                                                          \
    t = t > (T)0 ? t : (T##N)(0);                                                                    \
    t = t < (T)1 ? t : (T##N)(1);                                                                    \
    return t * t * ((T)3 - (T)2 * t);                                                                \
  }

#define DEFINE_WIDTH(N, T)                                         \
  DEFINE_MIXED(N, T, T##N)                                         \
  BUILTIN T##N degrees(T##N x) { return x * (T)(180 / M_PI); }     \
  BUILTIN T##N radians(T##N x) { return x * (T)(M_PI / 180); }     \
  BUILTIN T##N sign(T##N x) {                                      \
    const T##N one = __builtin_elementwise_copysign((T##N)(1), x); \
    const T##N zero = x == (T)0 ? x : (T##N)(0);                   \
    return MAGNITUDE(x) > (T)0 ? one : zero;                       \
  }

#define DEFINE_TYPE(T, U, BITS) EACH_WIDTH(DEFINE_WIDTH, T) EACH_VECTOR_WIDTH(DEFINE_MIXED, T, T)
EACH_REAL(DEFINE_TYPE)
