// vload_half, vstore_half and their vector and aligned forms (6.12.7).
#include "packed.h"
#include "rounding.h"

HELPER float fromHalf(ushort bits) { return as_half(bits); }

#define DEFINE_TO_HALF(mode, T) \
  HELPER ushort toHalf##mode(T x) { return as_ushort(convert_half##mode(x)); }
EACH_MODE(DEFINE_TO_HALF, float)
EACH_MODE(DEFINE_TO_HALF, double)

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
