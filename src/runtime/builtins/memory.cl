// vloadN and vstoreN (6.12.7).
#include "packed.h"

#define DEFINE_VLOAD(space, N, T) \
  BUILTIN T##N vload##N(size_t offset, const space T* p) { return LOAD_PACKED(space, T##N, p + (long)offset * N); }
#define DEFINE_VSTORE(space, N, T)                               \
  BUILTIN void vstore##N(T##N data, size_t offset, space T* p) { \
    STORE_PACKED(space, T##N, p + (long)offset * N, data);       \
  }

#define DEFINE_WIDTH(N, T) EACH_SPACE(DEFINE_VLOAD, N, T) EACH_WRITABLE_SPACE(DEFINE_VSTORE, N, T)
#define DEFINE_TYPE(T, U, BITS) EACH_VECTOR_WIDTH(DEFINE_WIDTH, T)
EACH_TYPE(DEFINE_TYPE)
FOR_HALF(DEFINE_TYPE)
