// Explicit conversions (6.2.3) to integers, from S to D.
#include "elementwise.h"
#include "rounding.h"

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

// LLVM's saturating conversions, which send NaN to 0.
#define LLVM_TYPE_float "f32"
#define LLVM_TYPE_double "f64"
#define LLVM_LANES_ ""
#define LLVM_LANES_2 "v2"
#define LLVM_LANES_3 "v3"
#define LLVM_LANES_4 "v4"
#define LLVM_LANES_8 "v8"
#define LLVM_LANES_16 "v16"
#define DECLARE_SATURATE(N, D, S, operation, result)                      \
  __attribute__((overloadable, const)) D##N saturate_##D(S##N x) __asm__( \
      "llvm." operation ".sat." LLVM_LANES_##N result "." LLVM_LANES_##N LLVM_TYPE_##S);
#define DECLARE_SOURCE(S, U, BITS)                       \
  EACH_WIDTH(DECLARE_SATURATE, int, S, "fptosi", "i32")  \
  EACH_WIDTH(DECLARE_SATURATE, uint, S, "fptoui", "i32") \
  EACH_WIDTH(DECLARE_SATURATE, long, S, "fptosi", "i64") \
  EACH_WIDTH(DECLARE_SATURATE, ulong, S, "fptoui", "i64")
EACH_REAL(DECLARE_SOURCE)

// Without _sat, a value out of range converts as a cast does: see define_values.cpp in the compiler.
#define FROM_REAL_WIDE(N, mode, D, S)                                                \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return saturate_##D(ROUND##mode(x)); } \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) { return saturate_##D(ROUND##mode(x)); }

#define FROM_REAL_NARROW(N, mode, D, S)                                                \
  BUILTIN D##N convert_##D##N##mode(S##N x) {                                          \
    x = ROUND##mode(x);                                                                \
    return CONVERT(N, D, saturate_int(IS_SIGNED(D) ? x : (x > (S)0 ? x : (S##N)(0)))); \
  }                                                                                    \
  BUILTIN D##N convert_##D##N##_sat##mode(S##N x) {                                    \
    const S##N low = (S)LOWEST(D), high = (S)HIGHEST(D);                               \
    x = ROUND##mode(x);                                                                \
    if (IS_SIGNED(D)) x = x == x ? x : (S##N)(0);                                      \
    x = x > low ? x : low;                                                             \
    return CONVERT(N, D, x < high ? x : high);                                         \
  }

#define INTEGER_MODE(mode, D, S) EACH_WIDTH(FROM_INTEGER, mode, D, S)
#define INTEGER_SOURCE(S, U, BITS, D) EACH_MODE(INTEGER_MODE, D, S)
#define REAL_MODE(mode, D, S, FROM_REAL) EACH_WIDTH(FROM_REAL, mode, D, S)
#define REAL_SOURCE(S, U, BITS, D, FROM_REAL) EACH_MODE(REAL_MODE, D, S, FROM_REAL)
#define DEFINE_DESTINATION(D, FROM_REAL) EACH_INTEGER(INTEGER_SOURCE, D) EACH_REAL(REAL_SOURCE, D, FROM_REAL)

DEFINE_DESTINATION(char, FROM_REAL_NARROW)
DEFINE_DESTINATION(uchar, FROM_REAL_NARROW)
DEFINE_DESTINATION(short, FROM_REAL_NARROW)
DEFINE_DESTINATION(ushort, FROM_REAL_NARROW)
DEFINE_DESTINATION(int, FROM_REAL_WIDE)
DEFINE_DESTINATION(uint, FROM_REAL_WIDE)
DEFINE_DESTINATION(long, FROM_REAL_WIDE)
DEFINE_DESTINATION(ulong, FROM_REAL_WIDE)
