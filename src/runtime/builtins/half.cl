// vload_half, vstore_half and their vector and aligned forms (6.12.7).
#include "packed.h"
#include "rounding.h"

// Without F16C, LLVM would convert each lane with a library call.

#define EXPONENT_SHIFT ((127 - 15) << 23)

SPECIALISED HELPER float fromHalf(ushort bits) {
  if (__weft_has_f16c()) return __builtin_load_halff((const private half*)&bits);
  const uint magnitude = bits & 0x7fff;
  const uint subnormal = as_uint((int)magnitude * 0x1p-24f);
  const uint normal = (magnitude << 13) + (magnitude < 0x7c00 ? EXPONENT_SHIFT : 2 * EXPONENT_SHIFT);
  return as_float((magnitude < 0x400 ? subnormal : normal) | (uint)(bits & 0x8000) << 16);
}

SPECIALISED HELPER ushort toHalf(float x) {
  if (__weft_has_f16c()) {
    ushort bits;
    __builtin_store_halff(x, (private half*)&bits);
    return bits;
  }
  const uint magnitude = as_uint(x) & 0x7fffffff;
  // Floats just above 0.5 are as far apart as subnormal halves, so the addition does the rounding.
  const uint subnormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);
  const uint rounded = (magnitude - EXPONENT_SHIFT + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const uint normal = rounded < 0x7c00 ? rounded : 0x7c00;
  const uint number = magnitude < as_uint(0x1p-14f) ? subnormal : normal;
  return (x == x ? number : 0x7e00) | (as_uint(x) >> 16 & 0x8000);
}

// Truncates, and sets the last bit if anything was lost. Rounding that to half gives what rounding x would.
HELPER float roundToOdd(double x) {
  const float nearest = (float)x;
  const bool above = nearest > x, below = nearest < x;
  return as_float((as_int(nearest) + correction_rtz(as_int(nearest) < 0, above, below)) | (above | below));
}

SPECIALISED HELPER ushort toHalf(double x) { return toHalf(roundToOdd(x)); }

#define toHalf_rte toHalf
#define DEFINE_DIRECTED(mode, unused)                                     \
  SPECIALISED HELPER ushort toHalf##mode(float x) {                       \
    const ushort nearest = toHalf(x);                                     \
    const float back = fromHalf(nearest);                                 \
    return nearest + correction##mode(as_int(x) < 0, back > x, back < x); \
  }                                                                       \
  SPECIALISED HELPER ushort toHalf##mode(double x) { return toHalf##mode(roundToOdd(x)); }
EACH_DIRECTED_MODE(DEFINE_DIRECTED, )

// The aligned forms space three components as four.
#define ALIGNED_STRIDE(N) (N == 3 ? 4 : N)

#define DEFINE_VECTOR_LOAD(name, N, stride, space)                                \
  BUILTIN float##N name(size_t offset, const space half* p) {                     \
    const ushort##N a = LOAD_PACKED(space, ushort##N, p + (long)offset * stride); \
    return (float##N)(COMPONENTS_##N(CALL_WITH, fromHalf, ARGUMENTS_V));          \
  }
#define DEFINE_VECTOR_LOADS(N, space) \
  DEFINE_VECTOR_LOAD(vload_half##N, N, N, space) DEFINE_VECTOR_LOAD(vloada_half##N, N, ALIGNED_STRIDE(N), space)
#define DEFINE_LOADS(space, unused)                              \
  BUILTIN float vload_half(size_t offset, const space half* p) { \
    return fromHalf(((const space ushort*)p)[(long)offset]);     \
  }                                                              \
  EACH_VECTOR_WIDTH(DEFINE_VECTOR_LOADS, space)
EACH_SPACE(DEFINE_LOADS, )

#define DEFINE_VECTOR_STORE(name, N, stride, mode, space, T)                                  \
  BUILTIN void name(T##N a, size_t offset, space half* p) {                                   \
    const ushort##N bits = (ushort##N)(COMPONENTS_##N(CALL_WITH, toHalf##mode, ARGUMENTS_V)); \
    STORE_PACKED(space, ushort##N, p + (long)offset * stride, bits);                          \
  }
#define DEFINE_VECTOR_STORES(N, mode, space, T)                   \
  DEFINE_VECTOR_STORE(vstore_half##N##mode, N, N, mode, space, T) \
  DEFINE_VECTOR_STORE(vstorea_half##N##mode, N, ALIGNED_STRIDE(N), mode, space, T)
#define DEFINE_STORES(mode, space, T)                                 \
  BUILTIN void vstore_half##mode(T x, size_t offset, space half* p) { \
    ((space ushort*)p)[(long)offset] = toHalf##mode(x);               \
  }                                                                   \
  EACH_VECTOR_WIDTH(DEFINE_VECTOR_STORES, mode, space, T)
#define DEFINE_SPACE(space, T) EACH_MODE(DEFINE_STORES, space, T)
EACH_WRITABLE_SPACE(DEFINE_SPACE, float)
EACH_WRITABLE_SPACE(DEFINE_SPACE, double)
