// shuffle and shuffle2 (6.12.12), from M components to N.
#include "overloads.h"

#define PICK(i, M) x[mask[i] & (M - 1)]
#define PICK_FROM_TWO(i, M) pick(x, y, mask[i])

#define DEFINE_SHUFFLES(T, U, M, N)                                                   \
  BUILTIN T##N shuffle(T##M x, U##N mask) { return (T##N)(COMPONENTS_##N(PICK, M)); } \
  BUILTIN T##N shuffle2(T##M x, T##M y, U##N mask) { return (T##N)(COMPONENTS_##N(PICK_FROM_TWO, M)); }

#define DEFINE_SOURCE(T, U, M)                                       \
  HELPER T pick(T##M x, T##M y, U index) {                           \
    const T first = x[index & (M - 1)], second = y[index & (M - 1)]; \
    return index & M ? second : first;                               \
  }                                                                  \
  DEFINE_SHUFFLES(T, U, M, 2) DEFINE_SHUFFLES(T, U, M, 4) DEFINE_SHUFFLES(T, U, M, 8) DEFINE_SHUFFLES(T, U, M, 16)
#define DEFINE_TYPE(T, U, BITS) \
  DEFINE_SOURCE(T, U, 2) DEFINE_SOURCE(T, U, 4) DEFINE_SOURCE(T, U, 8) DEFINE_SOURCE(T, U, 16)
EACH_TYPE(DEFINE_TYPE)
FOR_HALF(DEFINE_TYPE)
