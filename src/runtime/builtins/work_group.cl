// Work-group functions, and the work-item functions that follow from others.
#include "collective.h"

BUILTIN size_t get_global_linear_id(void) {
  const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  return ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + y) * get_global_size(0) + x;
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_devices)
    atomic_work_item_fence(flags, memory_order_acq_rel, scope);
  barrier(flags);
}

#define PARTS(T) ((local T*)exchangeMemory())
#define TOTALS(T) ((local T*)(exchangeMemory() + kExchangeArrayBytes))

#define JOIN_add(a, b) ((a) + (b))
#define JOIN_mul(a, b) ((a) * (b))
#define JOIN_and(a, b) ((a) & (b))
#define JOIN_or(a, b) ((a) | (b))
#define JOIN_xor(a, b) ((a) ^ (b))
#define JOIN_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define JOIN_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))

// Leaves the whole group's total in TOTALS[0], and that of the sub-groups before each later one in its element.
// Nothing is read from PARTS after the second barrier, nor written to TOTALS before the first, so calls may follow one
// another.
#define DEFINE_OPERATION(operation, T)                                                     \
  HELPER void totalUp_##operation(T x) {                                                   \
    PARTS(T)[get_sub_group_id()] = reduced(x, COMBINE_##operation(T), WHOLE_SUB_GROUP);    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                          \
    if (get_sub_group_id() == 0) {                                                         \
      T total = PARTS(T)[0];                                                               \
      for (uint i = 1; i < get_num_sub_groups(); ++i) {                                    \
        TOTALS(T)[i] = total;                                                              \
        total = JOIN_##operation(total, PARTS(T)[i]);                                      \
      }                                                                                    \
      TOTALS(T)[0] = total;                                                                \
    }                                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                          \
  }                                                                                        \
  HELPER T scanGroup_##operation(T x, bool exclusive) {                                    \
    totalUp_##operation(x);                                                                \
    const T own = scanned(x, COMBINE_##operation(T), exclusive);                           \
    const T before = TOTALS(T)[get_sub_group_id()];                                        \
    return get_sub_group_id() == 0 ? own : JOIN_##operation(before, own);                  \
  }                                                                                        \
  BUILTIN T work_group_reduce_##operation(T x) {                                           \
    totalUp_##operation(x);                                                                \
    return TOTALS(T)[0];                                                                   \
  }                                                                                        \
  BUILTIN T work_group_scan_inclusive_##operation(T x) { return scanGroup_##operation(x, false); } \
  BUILTIN T work_group_scan_exclusive_##operation(T x) { return scanGroup_##operation(x, true); }

#define DEFINE_TYPE(T)                                                                       \
  DEFINE_OPERATION(add, T)                                                                   \
  DEFINE_OPERATION(min, T)                                                                   \
  DEFINE_OPERATION(max, T)                                                                   \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                    \
    if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) PARTS(T)[0] = value; \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
    value = PARTS(T)[0];                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
    return value;                                                                            \
  }                                                                                          \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

DEFINE_TYPE(int)
DEFINE_TYPE(uint)
DEFINE_TYPE(long)
DEFINE_TYPE(ulong)
DEFINE_TYPE(half)
DEFINE_TYPE(float)
DEFINE_TYPE(double)

// Only SPIR-V reaches these, through SPV_KHR_uniform_group_instructions.
#define DEFINE_BITWISE(T) DEFINE_OPERATION(and, T) DEFINE_OPERATION(or, T) DEFINE_OPERATION(xor, T)
DEFINE_BITWISE(uint)
DEFINE_BITWISE(ulong)
DEFINE_OPERATION(mul, uint)
DEFINE_OPERATION(mul, ulong)
DEFINE_OPERATION(mul, half)
DEFINE_OPERATION(mul, float)
DEFINE_OPERATION(mul, double)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
