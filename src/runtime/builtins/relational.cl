// Relational functions (6.12.6). OpenCL C's own comparisons and ?: already treat scalars and vectors as these must.
#include "elementwise.h"

// I is the signed integer as wide as T, R the type of a comparison, and LEAST the least normal number.
#define DEFINE_TESTS(N, T, I, R, LEAST)                                                        \
  BUILTIN R##N isequal(T##N x, T##N y) { return x == y; }                                      \
  BUILTIN R##N isnotequal(T##N x, T##N y) { return x != y; }                                   \
  BUILTIN R##N isgreater(T##N x, T##N y) { return x > y; }                                     \
  BUILTIN R##N isgreaterequal(T##N x, T##N y) { return x >= y; }                               \
  BUILTIN R##N isless(T##N x, T##N y) { return x < y; }                                        \
  BUILTIN R##N islessequal(T##N x, T##N y) { return x <= y; }                                  \
  BUILTIN R##N islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }                     \
  BUILTIN R##N isordered(T##N x, T##N y) { return (x == x) & (y == y); }                       \
  BUILTIN R##N isunordered(T##N x, T##N y) { return (x != x) | (y != y); }                     \
  BUILTIN R##N isfinite(T##N x) { return MAGNITUDE(x) < (T)INFINITY; }                         \
  BUILTIN R##N isinf(T##N x) { return MAGNITUDE(x) == (T)INFINITY; }                           \
  BUILTIN R##N isnan(T##N x) { return x != x; }                                                \
  BUILTIN R##N isnormal(T##N x) {                                                              \
    return (MAGNITUDE(x) >= LEAST) & (MAGNITUDE(x) < (T)INFINITY);                             \
  }                                                                                            \
  BUILTIN R##N signbit(T##N x) { return as_##I##N(x) < (I)0; }
EACH_WIDTH(DEFINE_TESTS, float, int, int, FLT_MIN)
DEFINE_TESTS(, double, long, int, DBL_MIN)
EACH_VECTOR_WIDTH(DEFINE_TESTS, double, long, long, DBL_MIN)
DEFINE_TESTS(, half, short, int, HALF_MIN)
EACH_VECTOR_WIDTH(DEFINE_TESTS, half, short, short, HALF_MIN)

#define DEFINE_TOP_BITS(T, U, BITS, name, OP)                       \
  HELPER T name##Bits(T x) { return x; }                            \
  HELPER T name##Bits(T##2 x) { return x.x OP x.y; }                \
  HELPER T name##Bits(T##3 x) { return x.x OP x.y OP x.z; }         \
  HELPER T name##Bits(T##4 x) { return name##Bits(x.lo OP x.hi); }  \
  HELPER T name##Bits(T##8 x) { return name##Bits(x.lo OP x.hi); }  \
  HELPER T name##Bits(T##16 x) { return name##Bits(x.lo OP x.hi); } \
  EACH_WIDTH(DEFINE_TOP_BIT_TEST, T, name)
#define DEFINE_TOP_BIT_TEST(N, T, name) \
  BUILTIN int name(T##N x) { return name##Bits(x) < 0; }
EACH_SIGNED(DEFINE_TOP_BITS, any, |)
EACH_SIGNED(DEFINE_TOP_BITS, all, &)

#define DEFINE_SELECTS(N, T, I, U)                                                    \
  BUILTIN T##N select(T##N a, T##N b, I##N c) { return c ? b : a; }                   \
  BUILTIN T##N select(T##N a, T##N b, U##N c) { return c ? b : a; }                   \
  BUILTIN T##N bitselect(T##N a, T##N b, T##N c) {                                    \
    const U##N bits = (as_##U##N(a) & ~as_##U##N(c)) | (as_##U##N(b) & as_##U##N(c)); \
    return as_##T##N(bits);                                                           \
  }
#define DEFINE_INTEGER_SELECTS(I, U, BITS) EACH_WIDTH(DEFINE_SELECTS, I, I, U) EACH_WIDTH(DEFINE_SELECTS, U, I, U)
EACH_SIGNED(DEFINE_INTEGER_SELECTS)
EACH_WIDTH(DEFINE_SELECTS, half, short, ushort)
EACH_WIDTH(DEFINE_SELECTS, float, int, uint)
EACH_WIDTH(DEFINE_SELECTS, double, long, ulong)
