// The few operations across a sub-group that the compiler lowers (compiler/analysis/collectives.hpp), and from which all
// group functions are made. Only the work-items that reach a call together take part in it.
#pragma once

#include "abi/collectives.h"
#include "elementwise.h"
#include "overloads.h"

#define LOWERED(symbol) __asm__("subgroup." symbol) __attribute__((overloadable, convergent))

__attribute__((const)) uint __weft_sub_group_size(void);
uint subGroupLane(void) __asm__("subgroup.lane") __attribute__((const));
local void* exchangeMemory(void) __asm__("exchange") __attribute__((const));

uint ballot(bool vote) LOWERED("ballot");
uint shuffleWord(uint word, uint lane) LOWERED("shuffle");
// Also orders the sub-group's accesses to memory.
void meet(void) LOWERED("meet");

// A reduction is over each aligned run of `cluster` work-items.
#define DECLARE_COMBINERS(T, suffix)                                     \
  T reduced(T x, uint how, uint cluster) LOWERED("reduce." suffix); \
  T scanned(T x, uint how, bool exclusive) LOWERED("scan." suffix);
DECLARE_COMBINERS(int, "i32")
DECLARE_COMBINERS(uint, "i32")
DECLARE_COMBINERS(long, "i64")
DECLARE_COMBINERS(ulong, "i64")
DECLARE_COMBINERS(float, "f32")
DECLARE_COMBINERS(double, "f64")

// The identity of a minimum or a maximum is the wide type's, and must become the narrow one's.
#define DEFINE_NARROW_COMBINERS(T, W)                                                            \
  HELPER T reduced(T x, uint how, uint cluster) { return reduced((W)x, how, cluster); }          \
  HELPER T scanned(T x, uint how, bool exclusive) {                                              \
    const W wide = scanned((W)x, how, exclusive);                                                \
    const bool isBound = how >= kCombineSignedMin && how <= kCombineUnsignedMax;                 \
    return isBound && exclusive ? LESSER(GREATER(wide, (W)LOWEST(T)), (W)HIGHEST(T)) : wide; \
  }
DEFINE_NARROW_COMBINERS(char, int)
DEFINE_NARROW_COMBINERS(uchar, uint)
DEFINE_NARROW_COMBINERS(short, int)
DEFINE_NARROW_COMBINERS(ushort, uint)
HELPER half reduced(half x, uint how, uint cluster) { return reduced((float)x, how, cluster); }
HELPER half scanned(half x, uint how, bool exclusive) { return scanned((float)x, how, exclusive); }

// The Combine for an operation on T, by the operation's name in OpenCL C.
#define COMBINE_add(T) kCombineAdd
#define COMBINE_mul(T) kCombineMul
#define COMBINE_min(T) (IS_SIGNED(T) ? kCombineSignedMin : kCombineUnsignedMin)
#define COMBINE_max(T) (IS_SIGNED(T) ? kCombineSignedMax : kCombineUnsignedMax)
#define COMBINE_and(T) kCombineAnd
#define COMBINE_or(T) kCombineOr
#define COMBINE_xor(T) kCombineXor

#define WHOLE_SUB_GROUP __weft_sub_group_size()

// M(type, unsigned type of the same size, bits)
#define EACH_GROUP_REAL(M, ...) \
  M(half, ushort, 16 __VA_OPT__(, ) __VA_ARGS__) M(float, uint, 32 __VA_OPT__(, ) __VA_ARGS__) M(double, ulong, 64 __VA_OPT__(, ) __VA_ARGS__)
#define EACH_GROUP_TYPE(M, ...) EACH_INTEGER(M, __VA_ARGS__) EACH_GROUP_REAL(M, __VA_ARGS__)
