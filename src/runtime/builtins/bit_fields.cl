// cl_khr_extended_bit_ops.
#include "elementwise.h"

// A shift by the whole width would be one by zero.
#define LOW_BITS(U, BITS, count) ((U)(count >= BITS ? ~(U)0 : ((U)1 << count) - 1))

// I and U are the signed and the unsigned type of T's size.
#define DEFINE_WIDTH(N, T, I, U, BITS)                                                       \
  BUILTIN T##N bit_reverse(T##N base) { return __builtin_elementwise_bitreverse(base); }     \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {            \
    const U field = LOW_BITS(U, BITS, count) << offset;                                      \
    const U##N bits = (as_##U##N(base) & (U)~field) | (as_##U##N(insert) << (U)offset & field); \
    return as_##T##N(bits);                                                                  \
  }                                                                                          \
  BUILTIN U##N bitfield_extract_unsigned(T##N base, uint offset, uint count) {               \
    return as_##U##N(base) >> (U)offset & LOW_BITS(U, BITS, count);                          \
  }                                                                                          \
  BUILTIN I##N bitfield_extract_signed(T##N base, uint offset, uint count) {                 \
    const U##N atTop = as_##U##N(base) << (U)(BITS - offset - count);                        \
    return count == 0 ? (I##N)(0) : as_##I##N(atTop) >> (I)(BITS - count);                   \
  }

#define DEFINE_TYPES(I, U, BITS) EACH_WIDTH(DEFINE_WIDTH, I, I, U, BITS) EACH_WIDTH(DEFINE_WIDTH, U, I, U, BITS)
EACH_SIGNED(DEFINE_TYPES)
