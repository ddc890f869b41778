// The atomic functions of OpenCL C 2.0 and later, and those of cl_ext_float_atomics.
//
// One thread runs a whole work-group, so a scope up to the group's asks nothing of the CPU. An update is as fast in the
// strongest order as in any. Loads and stores are volatile accesses and fences where those will do, as these have a
// vector form.
#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

HELPER bool spansThreads(memory_scope scope) {
  return scope == memory_scope_device || scope == memory_scope_all_devices;
}

HELPER void fence(memory_order order, memory_scope scope) {
  if (order == memory_order_relaxed) return;
  if (!spansThreads(scope))
    __atomic_signal_fence(__ATOMIC_ACQ_REL);
  else if (order == memory_order_seq_cst)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  fence(order, flags == CLK_LOCAL_MEM_FENCE ? memory_scope_work_group : scope);
}

HELPER bool needsTotalOrder(memory_order order, memory_scope scope) {
  return order == memory_order_seq_cst && spansThreads(scope);
}

#define UNPACK(...) __VA_ARGS__

// From the form that takes an order and a scope, the two that leave them out.
#define DEFINE_SHORT_FORMS(R, name, parameters, arguments)                           \
  BUILTIN R name##_explicit(UNPACK parameters, memory_order order) {                 \
    return name##_explicit(UNPACK arguments, order, memory_scope_device);            \
  }                                                                                  \
  BUILTIN R name(UNPACK parameters) { return name##_explicit(UNPACK arguments, memory_order_seq_cst, memory_scope_device); }

// The casts drop volatile, which would forbid the compiler to combine the work-items' updates.
#define DEFINE_UPDATE(name, operation, space, T, Operand)                                                           \
  BUILTIN T name##_explicit(volatile space atomic_##T* p, Operand value, memory_order order, memory_scope scope) { \
    return operation((space T*)p, (T)value, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                                 \
  DEFINE_SHORT_FORMS(T, name, (volatile space atomic_##T* p, Operand value), (p, value))

// U is the unsigned integer as wide as T. Clang declares a store as taking a V, which for half is the atomic type.
#define DEFINE_ACCESSES(space, T, U, V)                                                                                  \
  BUILTIN void atomic_init(volatile space atomic_##T* p, T value) { *(space T*)p = value; }                          \
  BUILTIN T atomic_load_explicit(volatile space atomic_##T* p, memory_order order, memory_scope scope) {             \
    if (needsTotalOrder(order, scope)) return as_##T(__atomic_load_n((space U*)p, __ATOMIC_SEQ_CST));                 \
    const T value = *(volatile space T*)p;                                                                            \
    fence(order, scope);                                                                                              \
    return value;                                                                                                     \
  }                                                                                                                   \
  BUILTIN void atomic_store_explicit(volatile space atomic_##T* p, V value, memory_order order, memory_scope scope) { \
    fence(order == memory_order_relaxed ? order : memory_order_release, scope);                                       \
    *(volatile space T*)p = *(T*)&value;                                                                                   \
    if (needsTotalOrder(order, scope)) fence(order, scope);                                                           \
  }                                                                                                                   \
  BUILTIN T atomic_exchange_explicit(volatile space atomic_##T* p, T value, memory_order order, memory_scope scope) { \
    return as_##T(__atomic_exchange_n((space U*)p, as_##U(value), __ATOMIC_SEQ_CST));                                 \
  }                                                                                                                   \
  DEFINE_SHORT_FORMS(T, atomic_load, (volatile space atomic_##T* p), (p))                                            \
  DEFINE_SHORT_FORMS(void, atomic_store, (volatile space atomic_##T* p, V value), (p, *(T*)&value))                        \
  DEFINE_SHORT_FORMS(T, atomic_exchange, (volatile space atomic_##T* p, T value), (p, value))

#define DEFINE_COMPARE(name, space, T, U)                                                                      \
  BUILTIN bool name##_explicit(volatile space atomic_##T* p, space T* expected, T value, memory_order success,       \
                               memory_order failure, memory_scope scope) {                                          \
    const U wanted = as_##U(*expected);                                                                             \
    const U found = __sync_val_compare_and_swap((space U*)p, wanted, as_##U(value));                                \
    if (found != wanted) *expected = as_##T(found);                                                                 \
    return found == wanted;                                                                                         \
  }                                                                                                                 \
  BUILTIN bool name##_explicit(volatile space atomic_##T* p, space T* expected, T value, memory_order success,       \
                               memory_order failure) {                                                              \
    return name##_explicit(p, expected, value, success, failure, memory_scope_device);                              \
  }                                                                                                                 \
  BUILTIN bool name(volatile space atomic_##T* p, space T* expected, T value) {                                      \
    return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst, memory_scope_device);    \
  }
#define DEFINE_COMPARES(space, T, U)                                     \
  DEFINE_COMPARE(atomic_compare_exchange_strong, space, T, U) \
  DEFINE_COMPARE(atomic_compare_exchange_weak, space, T, U)

#define DEFINE_ARITHMETIC(space, T)                                \
  DEFINE_UPDATE(atomic_fetch_add, __atomic_fetch_add, space, T, T) \
  DEFINE_UPDATE(atomic_fetch_sub, __atomic_fetch_sub, space, T, T) \
  DEFINE_UPDATE(atomic_fetch_min, __atomic_fetch_min, space, T, T) \
  DEFINE_UPDATE(atomic_fetch_max, __atomic_fetch_max, space, T, T)

#define DEFINE_INTEGER(T, U)                                           \
  DEFINE_ACCESSES(any_space, T, U, T)                                     \
  DEFINE_COMPARES(any_space, T, U)                                     \
  DEFINE_ARITHMETIC(any_space, T)                                      \
  DEFINE_UPDATE(atomic_fetch_and, __atomic_fetch_and, any_space, T, T) \
  DEFINE_UPDATE(atomic_fetch_or, __atomic_fetch_or, any_space, T, T)   \
  DEFINE_UPDATE(atomic_fetch_xor, __atomic_fetch_xor, any_space, T, T)
DEFINE_INTEGER(int, uint)
DEFINE_INTEGER(uint, uint)
DEFINE_INTEGER(long, ulong)
DEFINE_INTEGER(ulong, ulong)

// An atomic_uintptr_t moves by a ptrdiff_t.
DEFINE_UPDATE(atomic_fetch_add, __atomic_fetch_add, any_space, ulong, long)
DEFINE_UPDATE(atomic_fetch_sub, __atomic_fetch_sub, any_space, ulong, long)

// The code generator would call the C library for an update of a half.
#define DEFINE_HALF_UPDATE(name, result, space)                                                                     \
  BUILTIN half name##_explicit(volatile space atomic_half* p, half value, memory_order order, memory_scope scope) { \
    ushort found = *(volatile space ushort*)p, wanted;                                                              \
    do {                                                                                                            \
      const float x = as_half(wanted = found), y = value;                                                           \
      found = __sync_val_compare_and_swap((space ushort*)p, wanted, as_ushort((half)(result)));                     \
    } while (found != wanted);                                                                                      \
    return as_half(found);                                                                                          \
  }                                                                                                                 \
  DEFINE_SHORT_FORMS(half, name, (volatile space atomic_half * p, half value), (p, value))
#define DEFINE_HALF_ARITHMETIC(space)                                \
  DEFINE_HALF_UPDATE(atomic_fetch_add, x + y, space)                 \
  DEFINE_HALF_UPDATE(atomic_fetch_sub, x - y, space)                 \
  DEFINE_HALF_UPDATE(atomic_fetch_min, y < x || x != x ? y : x, space) \
  DEFINE_HALF_UPDATE(atomic_fetch_max, y > x || x != x ? y : x, space)

// With the generic address space Clang declares the forms for a named one only where cl_ext_float_atomics adds them.
#define DEFINE_REAL_EXTENSION(space)                                                    \
  DEFINE_ACCESSES(space, half, ushort, atomic_half)                                                  \
  DEFINE_HALF_ARITHMETIC(space) DEFINE_ARITHMETIC(space, float) DEFINE_ARITHMETIC(space, double)
DEFINE_REAL_EXTENSION(global)
DEFINE_REAL_EXTENSION(local)
DEFINE_REAL_EXTENSION(any_space)

DEFINE_ACCESSES(any_space, float, uint, float)
DEFINE_ACCESSES(any_space, double, ulong, double)
DEFINE_COMPARES(any_space, float, uint)
DEFINE_COMPARES(any_space, double, ulong)

BUILTIN bool atomic_flag_test_and_set_explicit(volatile any_space atomic_flag* flag, memory_order order,
                                               memory_scope scope) {
  return atomic_exchange_explicit(flag, 1, order, scope) != 0;
}
BUILTIN void atomic_flag_clear_explicit(volatile any_space atomic_flag* flag, memory_order order, memory_scope scope) {
  atomic_store_explicit(flag, 0, order, scope);
}
DEFINE_SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile any_space atomic_flag * flag), (flag))
DEFINE_SHORT_FORMS(void, atomic_flag_clear, (volatile any_space atomic_flag * flag), (flag))
