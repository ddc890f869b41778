// Explicit conversions (6.2.3) to and from half. The compiler makes a cast round only once: see lower_halves.cpp.
#include "elementwise.h"
#include "rounding.h"

#define FROM_HALF(N, suffix, D) \
  BUILTIN D##N convert_##D##N##suffix(half##N x) { return convert_##D##N##suffix(WIDENED(N, x)); }
#define TO_REAL_IN_MODE(mode, D) EACH_WIDTH(FROM_HALF, mode, D)
#define TO_INTEGER_IN_MODE(mode, D) EACH_WIDTH(FROM_HALF, mode, D) EACH_WIDTH(FROM_HALF, _sat##mode, D)
#define DEFINE_DESTINATION(D, U, BITS, IN_MODE) EACH_MODE(IN_MODE, D)
EACH_REAL(DEFINE_DESTINATION, TO_REAL_IN_MODE)
EACH_INTEGER(DEFINE_DESTINATION, TO_INTEGER_IN_MODE)

#define BY_CAST(N, mode, S) \
  BUILTIN half##N convert_half##N##mode(S##N x) { return ROUNDED(N, x); }
#define CAST_IN_MODE(mode, S) EACH_WIDTH(BY_CAST, mode, S)
EACH_MODE(CAST_IN_MODE, half)

#define BY_COMPONENT(N, mode, S)                                                  \
  BUILTIN half##N convert_half##N##mode(S##N a) {                                 \
    return (half##N)(COMPONENTS_##N(CALL_WITH, convert_half##mode, ARGUMENTS_V)); \
  }

// W holds the value for the comparisons. An integer that float would round lies far beyond the greatest half.
#define DIRECTED(mode, S, W)                                                                                \
  BUILTIN half convert_half##mode(S value) {                                                                \
    const W x = value;                                                                                      \
    const half nearest = (half)x;                                                                           \
    const short bits = as_short(nearest);                                                                   \
    return as_half((short)(bits + correction##mode(signbit(x), (W)nearest > x, (W)nearest < x)));           \
  }                                                                                                         \
  EACH_VECTOR_WIDTH(BY_COMPONENT, mode, S)

#define DEFINE_SOURCE(S, U, BITS, W) EACH_NEAREST_MODE(CAST_IN_MODE, S) EACH_DIRECTED_MODE(DIRECTED, S, W)
EACH_INTEGER(DEFINE_SOURCE, float)
DEFINE_SOURCE(float, uint, 32, float)
DEFINE_SOURCE(double, ulong, 64, double)
