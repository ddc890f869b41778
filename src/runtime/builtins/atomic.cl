// Atomic functions (6.12.11), and the atom_ forms of the 32- and 64-bit extensions.
#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// OpenCL promises no order, but programs build locks from these. On x86 the strongest order costs nothing more.
#define ORDER __ATOMIC_SEQ_CST

// The casts drop volatile, which would forbid the compiler to combine the work-items' updates.
#define DEFINE_UPDATE(name, operation, space, T) \
  BUILTIN T name(volatile space T* p, T value) { return operation((space T*)p, value, ORDER); }

#define DEFINE_ATOMICS(prefix, space, T)                                                           \
  DEFINE_UPDATE(prefix##add, __atomic_fetch_add, space, T)                                         \
  DEFINE_UPDATE(prefix##sub, __atomic_fetch_sub, space, T)                                         \
  DEFINE_UPDATE(prefix##min, __atomic_fetch_min, space, T)                                         \
  DEFINE_UPDATE(prefix##max, __atomic_fetch_max, space, T)                                         \
  DEFINE_UPDATE(prefix##and, __atomic_fetch_and, space, T)                                         \
  DEFINE_UPDATE(prefix##or, __atomic_fetch_or, space, T)                                           \
  DEFINE_UPDATE(prefix##xor, __atomic_fetch_xor, space, T)                                         \
  DEFINE_UPDATE(prefix##xchg, __atomic_exchange_n, space, T)                                       \
  BUILTIN T prefix##inc(volatile space T* p) { return __atomic_fetch_add((space T*)p, 1, ORDER); } \
  BUILTIN T prefix##dec(volatile space T* p) { return __atomic_fetch_sub((space T*)p, 1, ORDER); } \
  BUILTIN T prefix##cmpxchg(volatile space T* p, T expected, T value) {                            \
    return __sync_val_compare_and_swap((space T*)p, expected, value);                              \
  }

#define DEFINE_SPACE(space)                                                    \
  DEFINE_ATOMICS(atomic_, space, int)                                          \
  DEFINE_ATOMICS(atomic_, space, uint)                                         \
  DEFINE_ATOMICS(atom_, space, int)                                            \
  DEFINE_ATOMICS(atom_, space, uint)                                           \
  DEFINE_ATOMICS(atom_, space, long)                                           \
  DEFINE_ATOMICS(atom_, space, ulong)                                          \
  BUILTIN float atomic_xchg(volatile space float* p, float value) {            \
    return as_float(__atomic_exchange_n((space int*)p, as_int(value), ORDER)); \
  }
DEFINE_SPACE(global)
DEFINE_SPACE(local)
