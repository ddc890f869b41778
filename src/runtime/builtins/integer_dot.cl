// cl_khr_integer_dot_product. Four products of bytes cannot overflow, so only the accumulation saturates.
#include "elementwise.h"

#define DEFINE_DOTS(R, A, B, signs)                                                                            \
  BUILTIN R dot(A##4 a, B##4 b) {                                                                              \
    const int4 products = CONVERT(4, int, a) * CONVERT(4, int, b);                                             \
    return (products.x + products.y) + (products.z + products.w);                                              \
  }                                                                                                            \
  BUILTIN R dot_acc_sat(A##4 a, B##4 b, R sum) { return __builtin_elementwise_add_sat(dot(a, b), sum); }       \
  BUILTIN R dot_4x8packed_##signs##_##R(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); }            \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) {                                       \
    return dot_acc_sat(as_##A##4(a), as_##B##4(b), sum);                                                       \
  }
DEFINE_DOTS(uint, uchar, uchar, uu)
DEFINE_DOTS(int, char, char, ss)
DEFINE_DOTS(int, uchar, char, us)
DEFINE_DOTS(int, char, uchar, su)
