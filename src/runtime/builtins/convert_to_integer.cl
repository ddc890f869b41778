// Explicit conversions (6.2.3) to integers, from S to D.
#include "conversion.h"

#define FROM_INTEGER(N, mode, D, S)                                           \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return CONVERT(N, D, x); }      \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) {                           \
    const S##N low = (S)(LOWEST(D) > LOWEST(S) ? LOWEST(D) : LOWEST(S));      \
    const S##N high = (S)(HIGHEST(D) < HIGHEST(S) ? HIGHEST(D) : HIGHEST(S)); \
    return CONVERT(N, D, LESSER(GREATER(x, low), high));                      \
  }

// The conversion itself truncates.
#define ROUND(x) (x)
#define ROUND_rtz(x) (x)
#define ROUND_rte __builtin_elementwise_rint
#define ROUND_rtp __builtin_elementwise_ceil
#define ROUND_rtn __builtin_elementwise_floor

// The comparisons send NaN to 0 and keep the conversion in range. This is far cheaper on vectors than fptosi.sat.
#define DEFINE_SATURATE(N, D, S)                                  \
  HELPER D##N saturate_##D(S##N x) {                              \
    const S##N low = (S)LOWEST(D), high = HIGHEST_WITHIN(S, D);   \
    S##N clamped = IS_SIGNED(D) ? (x == x ? x : (S##N)(0)) : x;   \
    clamped = clamped > low ? clamped : low;                      \
    clamped = clamped < high ? clamped : high;                    \
    if (HOLDS_EVERY(S, D)) return CONVERT(N, D, clamped);         \
    const D##N result = CONVERT(N, D, clamped);                   \
    return CONVERT(N, D, x > high) ? (D##N)(HIGHEST(D)) : result; \
  }

#define FROM_REAL(N, mode, D, S)                                                      \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return CONVERT(N, D, ROUND##mode(x)); } \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) { return saturate_##D(ROUND##mode(x)); }

#define INTEGER_MODE(mode, D, S) EACH_WIDTH(FROM_INTEGER, mode, D, S)
#define INTEGER_SOURCE(S, U, BITS, D) EACH_MODE(INTEGER_MODE, D, S)
#define REAL_MODE(mode, D, S) EACH_WIDTH(FROM_REAL, mode, D, S)
#define REAL_SOURCE(S, U, BITS, D) EACH_WIDTH(DEFINE_SATURATE, D, S) EACH_MODE(REAL_MODE, D, S)
#define DEFINE_DESTINATION(D) EACH_INTEGER(INTEGER_SOURCE, D) EACH_REAL(REAL_SOURCE, D)

DEFINE_DESTINATION(char)
DEFINE_DESTINATION(uchar)
DEFINE_DESTINATION(short)
DEFINE_DESTINATION(ushort)
DEFINE_DESTINATION(int)
DEFINE_DESTINATION(uint)
DEFINE_DESTINATION(long)
DEFINE_DESTINATION(ulong)
