// Geometric functions (6.12.5).
#include "elementwise.h"

#pragma OPENCL FP_CONTRACT ON

#define SQRT __builtin_elementwise_sqrt

#define DEFINE_SCALAR(T, U, BITS)                                                                           \
  HELPER T sumOfProducts(T a, T b) { return a * b; }                                                        \
  HELPER T sumOfProducts(T##2 a, T##2 b) { return a.y * b.y + sumOfProducts(a.x, b.x); }                    \
  HELPER T sumOfProducts(T##3 a, T##3 b) { return a.z * b.z + sumOfProducts(a.xy, b.xy); }                  \
  HELPER T sumOfProducts(T##4 a, T##4 b) { return a.w * b.w + sumOfProducts(a.xyz, b.xyz); }                \
                                                                                                            \
  HELPER U largest(U##2 v) { return GREATER(v.x, v.y); }                                                    \
  HELPER U largest(U##3 v) { return GREATER(largest(v.xy), v.z); }                                          \
  HELPER U largest(U##4 v) { return GREATER(largest(v.xyz), v.w); }                                         \
                                                                                                            \
  /* No square overflowed, and any that underflowed is too small to matter. */                              \
  HELPER bool isAccurate(T squares) {                                                                       \
    return __builtin_expect((squares >= BY_PRECISION(T, 0x1p-100, 0x1p-990)) & (squares < INFINITY), true); \
  }                                                                                                         \
                                                                                                            \
  BUILTIN T dot(T a, T b) { return a * b; }                                                                 \
  BUILTIN T length(T p) { return MAGNITUDE(p); }                                                            \
  BUILTIN T distance(T a, T b) { return MAGNITUDE(a - b); }                                                 \
  BUILTIN T normalize(T p) { return MAGNITUDE(p) > 0 ? __builtin_elementwise_copysign((T)1, p) : p; }       \
  BUILTIN T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }                              \
  BUILTIN T##4 cross(T##4 a, T##4 b) { return (T##4)(a.yzx * b.zxy - a.zxy * b.yzx, 0); }
EACH_REAL(DEFINE_SCALAR)

#define DEFINE_VECTOR(T, U, BITS, N)                                               \
  /* The power of two in the largest component, as a normal number or infinity. */ \
  HELPER T unitOf(T##N p) {                                                        \
    const U exponent = largest(as_##U##N(p) & as_##U((T)INFINITY));                \
    return as_##T(GREATER(exponent, as_##U(BY_PRECISION(T, FLT_MIN, DBL_MIN))));   \
  }                                                                                \
  /* An infinite component becomes 1, and then the finite ones 0. */               \
  HELPER T##N inUnits(T##N p, T unit) {                                            \
    const T##N one = __builtin_elementwise_copysign((T##N)(1), p);                 \
    return MAGNITUDE(p) == (T)INFINITY ? one : p / unit;                           \
  }                                                                                \
                                                                                   \
  BUILTIN T dot(T##N a, T##N b) { return sumOfProducts(a, b); }                    \
  BUILTIN T distance(T##N a, T##N b) { return length(a - b); }                     \
  BUILTIN T length(T##N p) {                                                       \
    const T squares = sumOfProducts(p, p);                                         \
    if (isAccurate(squares)) return SQRT(squares);                                 \
    const T unit = unitOf(p);                                                      \
    p = inUnits(p, unit);                                                          \
    return SQRT(sumOfProducts(p, p)) * unit;                                       \
  }                                                                                \
  BUILTIN T##N normalize(T##N p) {                                                 \
    T squares = sumOfProducts(p, p);                                               \
    if (!isAccurate(squares)) {                                                    \
      p = inUnits(p, unitOf(p));                                                   \
      squares = sumOfProducts(p, p);                                               \
      squares = squares == 0 ? 1 : squares;                                        \
    }                                                                              \
    return p * (1 / SQRT(squares));                                                \
  }
EACH_REAL(DEFINE_VECTOR, 2)
EACH_REAL(DEFINE_VECTOR, 3)
EACH_REAL(DEFINE_VECTOR, 4)

#define DEFINE_FAST(V)                                                                \
  BUILTIN float fast_length(V p) { return SQRT(sumOfProducts(p, p)); }                \
  BUILTIN float fast_distance(V a, V b) { return SQRT(sumOfProducts(a - b, a - b)); } \
  BUILTIN V fast_normalize(V p) {                                                     \
    const float squares = sumOfProducts(p, p);                                        \
    return p * (1 / SQRT(squares == 0 ? 1 : squares));                                \
  }
DEFINE_FAST(float)
DEFINE_FAST(float2)
DEFINE_FAST(float3)
DEFINE_FAST(float4)

// No square of a half overflows or underflows in float, so the fast forms are accurate.
#define DEFINE_HALF(N)                                                                                              \
  BUILTIN half dot(half##N a, half##N b) { return (half)sumOfProducts(WIDENED(N, a), WIDENED(N, b)); }              \
  BUILTIN half length(half##N p) { return (half)fast_length(WIDENED(N, p)); }                                       \
  BUILTIN half distance(half##N a, half##N b) { return (half)fast_distance(WIDENED(N, a), WIDENED(N, b)); }         \
  BUILTIN half##N normalize(half##N p) { return ROUNDED(N, normalize(WIDENED(N, p))); }
DEFINE_HALF()
DEFINE_HALF(2)
DEFINE_HALF(3)
DEFINE_HALF(4)
BUILTIN half3 cross(half3 a, half3 b) { return ROUNDED(3, cross(WIDENED(3, a), WIDENED(3, b))); }
BUILTIN half4 cross(half4 a, half4 b) { return ROUNDED(4, cross(WIDENED(4, a), WIDENED(4, b))); }
