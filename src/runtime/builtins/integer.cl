// Integer functions (6.12.3). Arithmetic that may wrap is done on the unsigned type.
#include "elementwise.h"

#define DEFINE_WIDTH(N, T, U, BITS)                                                                            \
  BUILTIN U##N abs_diff(T##N x, T##N y) { return CONVERT(N, U, GREATER(x, y)) - CONVERT(N, U, LESSER(x, y)); } \
  BUILTIN T##N add_sat(T##N x, T##N y) { return __builtin_elementwise_add_sat(x, y); }                         \
  BUILTIN T##N sub_sat(T##N x, T##N y) { return __builtin_elementwise_sub_sat(x, y); }                         \
  BUILTIN T##N hadd(T##N x, T##N y) { return (x & y) + ((x ^ y) >> 1); }                                       \
  BUILTIN T##N rhadd(T##N x, T##N y) { return (x | y) - ((x ^ y) >> 1); }                                      \
  BUILTIN T##N min(T##N x, T##N y) { return LESSER(x, y); }                                                    \
  BUILTIN T##N max(T##N x, T##N y) { return GREATER(x, y); }                                                   \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return LESSER(GREATER(x, low), high); }                    \
  BUILTIN T##N clz(T##N x) { return __builtin_elementwise_clzg(x, (T##N)(BITS)); }                             \
  BUILTIN T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, (T##N)(BITS)); }                             \
  BUILTIN T##N popcount(T##N x) { return __builtin_elementwise_popcount(x); }                                  \
  BUILTIN T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); }                  \
  BUILTIN T##N mad_hi(T##N x, T##N y, T##N z) { return CONVERT(N, T, CONVERT(N, U, mul_hi(x, y)) + CONVERT(N, U, z)); }

#define DEFINE_SCALAR_BOUNDS(N, T)                                \
  BUILTIN T##N min(T##N x, T y) { return LESSER(x, (T##N)(y)); }  \
  BUILTIN T##N max(T##N x, T y) { return GREATER(x, (T##N)(y)); } \
  BUILTIN T##N clamp(T##N x, T low, T high) { return LESSER(GREATER(x, (T##N)(low)), (T##N)(high)); }

#define DEFINE_TYPE(T, U, BITS) EACH_WIDTH(DEFINE_WIDTH, T, U, BITS) EACH_VECTOR_WIDTH(DEFINE_SCALAR_BOUNDS, T)
EACH_INTEGER(DEFINE_TYPE)

#define DEFINE_ABS(N, T, U)                                        \
  BUILTIN U##N abs(T##N x) { return CONVERT(N, U, MAGNITUDE(x)); } \
  BUILTIN U##N abs(U##N x) { return x; }
#define DEFINE_SIGNED(T, U, BITS) EACH_WIDTH(DEFINE_ABS, T, U)
EACH_SIGNED(DEFINE_SIGNED)

// W is twice as wide as T, so it holds any x * y + z.
#define DEFINE_WIDENING(N, T, U, W, BITS)                                                                      \
  BUILTIN T##N mul_hi(T##N x, T##N y) { return CONVERT(N, T, (CONVERT(N, W, x) * CONVERT(N, W, y)) >> BITS); } \
  BUILTIN T##N mad_sat(T##N x, T##N y, T##N z) {                                                               \
    const W##N exact = CONVERT(N, W, x) * CONVERT(N, W, y) + CONVERT(N, W, z);                                 \
    return CONVERT(N, T, LESSER(GREATER(exact, (W##N)(LOWEST(T))), (W##N)(HIGHEST(T))));                       \
  }                                                                                                            \
  BUILTIN W##N upsample(T##N high, U##N low) { return CONVERT(N, W, high) << BITS | CONVERT(N, W, low); }
EACH_WIDTH(DEFINE_WIDENING, char, uchar, short, 8)
EACH_WIDTH(DEFINE_WIDENING, uchar, uchar, ushort, 8)
EACH_WIDTH(DEFINE_WIDENING, short, ushort, int, 16)
EACH_WIDTH(DEFINE_WIDENING, ushort, ushort, uint, 16)
EACH_WIDTH(DEFINE_WIDENING, int, uint, long, 32)
EACH_WIDTH(DEFINE_WIDENING, uint, uint, ulong, 32)

// Vector units multiply 32 by 32 bits at most, so the 128-bit product is made of four such.
BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong x0 = (uint)x, x1 = x >> 32;
  const ulong y0 = (uint)y, y1 = y >> 32;
  const ulong first = x1 * y0 + (x0 * y0 >> 32);
  const ulong second = x0 * y1 + (uint)first;
  return x1 * y1 + (first >> 32) + (second >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high word.
BUILTIN long mul_hi(long x, long y) { return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x); }

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  const ulong sum = __builtin_elementwise_add_sat(x * y, z);
  return mul_hi(x, y) == 0 ? sum : ULONG_MAX;
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  const long limit = high >> 63 ^ LONG_MAX;
  return high == (long)low >> 63 ? (long)low : limit;
}

VECTORIZE_VV(long, mul_hi, long, long)
VECTORIZE_VV(ulong, mul_hi, ulong, ulong)
VECTORIZE_VVV(long, mad_sat, long, long, long)
VECTORIZE_VVV(ulong, mad_sat, ulong, ulong, ulong)

// A full multiplication is no slower here, and the result is ours to choose when a factor needs over 24 bits.
#define DEFINE_24_BIT(N, T)                                                                               \
  BUILTIN T##N mul24(T##N x, T##N y) { return CONVERT(N, T, CONVERT(N, uint, x) * CONVERT(N, uint, y)); } \
  BUILTIN T##N mad24(T##N x, T##N y, T##N z) {                                                            \
    return CONVERT(N, T, CONVERT(N, uint, x) * CONVERT(N, uint, y) + CONVERT(N, uint, z));                \
  }
EACH_WIDTH(DEFINE_24_BIT, int)
EACH_WIDTH(DEFINE_24_BIT, uint)
