// Explicit conversions (6.2.3) to float and double, from S to D.
#include "conversion.h"

#define BY_CAST(N, mode, D, S) \
  BUILTIN D##N convert_##D##N##mode(S##N x) { return CONVERT(N, D, x); }
#define CAST_IN_MODE(mode, D, S) EACH_WIDTH(BY_CAST, mode, D, S)

#define BY_COMPONENT(N, mode, D, S)                                           \
  BUILTIN D##N convert_##D##N##mode(S##N a) {                                 \
    return (D##N)(COMPONENTS_##N(CALL_WITH, convert_##D##mode, ARGUMENTS_V)); \
  }

// BITS is the signed integer as wide as D.
#define FROM_WIDE_INTEGER(mode, D, BITS, S)                                                        \
  BUILTIN D convert_##D##mode(S x) {                                                               \
    const D nearest = (D)x;                                                                        \
    const bool pastRange = nearest > HIGHEST_WITHIN(D, S);                                         \
    const S back = (S)(pastRange ? 0 : nearest);                                                   \
    return as_##D(as_##BITS(nearest) +                                                             \
                  correction##mode(nearest < 0, pastRange | (back > x), !pastRange & (back < x))); \
  }                                                                                                \
  EACH_VECTOR_WIDTH(BY_COMPONENT, mode, D, S)

#define FROM_DOUBLE(mode, unused)                                                                       \
  BUILTIN float convert_float##mode(double x) {                                                         \
    const float nearest = (float)x;                                                                     \
    return as_float(as_int(nearest) + correction##mode(as_int(nearest) < 0, nearest > x, nearest < x)); \
  }                                                                                                     \
  EACH_VECTOR_WIDTH(BY_COMPONENT, mode, float, double)

#define DEFINE_EXACT(D, S) EACH_MODE(CAST_IN_MODE, D, S)
#define DEFINE_ROUNDED(D, BITS, S) \
  EACH_NEAREST_MODE(CAST_IN_MODE, D, S) EACH_DIRECTED_MODE(FROM_WIDE_INTEGER, D, BITS, S)

DEFINE_EXACT(float, char)
DEFINE_EXACT(float, uchar)
DEFINE_EXACT(float, short)
DEFINE_EXACT(float, ushort)
DEFINE_EXACT(float, float)
DEFINE_ROUNDED(float, int, int)
DEFINE_ROUNDED(float, int, uint)
DEFINE_ROUNDED(float, int, long)
DEFINE_ROUNDED(float, int, ulong)
EACH_NEAREST_MODE(CAST_IN_MODE, float, double)
EACH_DIRECTED_MODE(FROM_DOUBLE, )

DEFINE_EXACT(double, char)
DEFINE_EXACT(double, uchar)
DEFINE_EXACT(double, short)
DEFINE_EXACT(double, ushort)
DEFINE_EXACT(double, int)
DEFINE_EXACT(double, uint)
DEFINE_EXACT(double, float)
DEFINE_EXACT(double, double)
DEFINE_ROUNDED(double, long, long)
DEFINE_ROUNDED(double, long, ulong)
