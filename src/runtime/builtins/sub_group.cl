// Sub-group functions: cl_khr_subgroups and the extensions to it. Sub-groups follow the linear local id.
#include "collective.h"

HELPER uint subGroupsFor(uint items) { return (items + WHOLE_SUB_GROUP - 1) / WHOLE_SUB_GROUP; }
HELPER uint groupItems(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

BUILTIN uint get_max_sub_group_size(void) { return WHOLE_SUB_GROUP; }
BUILTIN uint get_sub_group_local_id(void) { return subGroupLane(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / WHOLE_SUB_GROUP; }
BUILTIN uint get_num_sub_groups(void) { return subGroupsFor(groupItems()); }
BUILTIN uint get_enqueued_num_sub_groups(void) {
  return subGroupsFor(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}
BUILTIN uint get_sub_group_size(void) {
  const uint items = groupItems();
  return items % WHOLE_SUB_GROUP == 0 ? WHOLE_SUB_GROUP
                                      : LESSER(WHOLE_SUB_GROUP, items - get_sub_group_id() * WHOLE_SUB_GROUP);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { meet(); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  atomic_work_item_fence(flags, memory_order_acq_rel, scope);
  meet();
}

// Votes and ballots.

HELPER uint4 asMask(uint bits) { return (uint4)(bits, 0, 0, 0); }
HELPER uint allLanes(void) { return UINT_MAX >> (32 - WHOLE_SUB_GROUP); }
HELPER uint ownLane(void) { return 1u << subGroupLane(); }
HELPER uint earlierLanes(void) { return ownLane() - 1; }
HELPER uint firstActiveLane(void) { return __builtin_ctz(ballot(true)); }

BUILTIN int sub_group_all(int predicate) { return ballot(predicate == 0) == 0; }
BUILTIN int sub_group_any(int predicate) { return ballot(predicate != 0) != 0; }
BUILTIN int sub_group_non_uniform_all(int predicate) { return ballot(predicate == 0) == 0; }
BUILTIN int sub_group_non_uniform_any(int predicate) { return ballot(predicate != 0) != 0; }
BUILTIN int sub_group_elect(void) { return subGroupLane() == firstActiveLane(); }

BUILTIN uint4 sub_group_ballot(int predicate) { return asMask(ballot(predicate != 0)); }
BUILTIN int sub_group_inverse_ballot(uint4 mask) { return (mask.x & ownLane()) != 0; }
BUILTIN int sub_group_ballot_bit_extract(uint4 mask, uint index) { return mask[index / 32 % 4] >> index % 32 & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 mask) { return __builtin_popcount(mask.x & allLanes()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 mask) { return __builtin_popcount(mask.x & earlierLanes()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 mask) {
  return __builtin_popcount(mask.x & (earlierLanes() | ownLane()));
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 mask) { return __builtin_ctzg(mask.x & allLanes(), 32); }
BUILTIN uint sub_group_ballot_find_msb(uint4 mask) { return 31 - __builtin_clzg(mask.x & allLanes(), 32); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return asMask(ownLane()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return asMask(earlierLanes()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return asMask(earlierLanes() | ownLane()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return asMask(allLanes() & ~earlierLanes()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return asMask(allLanes() & ~(earlierLanes() | ownLane())); }

// Broadcasts, shuffles and rotations.

HELPER uchar shuffleBits(uchar bits, uint lane) { return shuffleWord(bits, lane); }
HELPER ushort shuffleBits(ushort bits, uint lane) { return shuffleWord(bits, lane); }
HELPER uint shuffleBits(uint bits, uint lane) { return shuffleWord(bits, lane); }
HELPER ulong shuffleBits(ulong bits, uint lane) {
  return shuffleWord((uint)bits, lane) | (ulong)shuffleWord((uint)(bits >> 32), lane) << 32;
}

HELPER uint rotatedLane(int delta, uint cluster) {
  return (subGroupLane() & -cluster) | ((subGroupLane() + delta) & (cluster - 1));
}

#define DEFINE_SHUFFLES(T, U, BITS, ...)                                                                        \
  HELPER T fromLane(T x, uint lane) { return as_##T(shuffleBits(as_##U(x), lane)); }                            \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return fromLane(x, lane); }                                   \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return fromLane(x, lane); }                       \
  BUILTIN T sub_group_broadcast_first(T x) { return fromLane(x, firstActiveLane()); }                           \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { return ballot(x != fromLane(x, firstActiveLane())) == 0; } \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return fromLane(x, lane); }                                     \
  BUILTIN T sub_group_shuffle_xor(T x, uint bits) { return fromLane(x, subGroupLane() ^ bits); }                \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return fromLane(x, subGroupLane() - delta); }               \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return fromLane(x, subGroupLane() + delta); }             \
  BUILTIN T sub_group_rotate(T x, int delta) { return fromLane(x, rotatedLane(delta, WHOLE_SUB_GROUP)); }       \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint cluster) {                                          \
    return fromLane(x, rotatedLane(delta, cluster));                                                            \
  }                                                                                                             \
  VECTORIZE_VS(T, sub_group_broadcast, T, uint)                                                                 \
  VECTORIZE_VS(T, sub_group_non_uniform_broadcast, T, uint)
EACH_GROUP_TYPE(DEFINE_SHUFFLES)

// Reductions and scans.

#define DEFINE_ARITHMETIC(prefix, operation, T)                                                                      \
  BUILTIN T prefix##reduce_##operation(T x) { return reduced(x, COMBINE_##operation(T), WHOLE_SUB_GROUP); }          \
  BUILTIN T prefix##scan_inclusive_##operation(T x) { return scanned(x, COMBINE_##operation(T), false); }            \
  BUILTIN T prefix##scan_exclusive_##operation(T x) { return scanned(x, COMBINE_##operation(T), true); }

#define DEFINE_NON_UNIFORM(operation, T)                               \
  DEFINE_ARITHMETIC(sub_group_non_uniform_, operation, T)              \
  BUILTIN T sub_group_clustered_reduce_##operation(T x, uint cluster) { \
    return reduced(x, COMBINE_##operation(T), cluster);                \
  }

#define DEFINE_NUMERIC(T, U, BITS, ...)                                                                         \
  DEFINE_ARITHMETIC(sub_group_, add, T) DEFINE_ARITHMETIC(sub_group_, min, T) DEFINE_ARITHMETIC(sub_group_, max, T) \
  DEFINE_NON_UNIFORM(add, T) DEFINE_NON_UNIFORM(mul, T) DEFINE_NON_UNIFORM(min, T) DEFINE_NON_UNIFORM(max, T)
EACH_GROUP_TYPE(DEFINE_NUMERIC)

#define DEFINE_BITWISE(T, U, BITS) DEFINE_NON_UNIFORM(and, T) DEFINE_NON_UNIFORM(or, T) DEFINE_NON_UNIFORM(xor, T)
EACH_INTEGER(DEFINE_BITWISE)

#define DEFINE_LOGICAL(operation)                                                   \
  BUILTIN int sub_group_non_uniform_reduce_logical_##operation(int x) {             \
    return sub_group_non_uniform_reduce_##operation(x != 0);                        \
  }                                                                                 \
  BUILTIN int sub_group_non_uniform_scan_inclusive_logical_##operation(int x) {     \
    return sub_group_non_uniform_scan_inclusive_##operation(x != 0);                \
  }                                                                                 \
  BUILTIN int sub_group_non_uniform_scan_exclusive_logical_##operation(int x) {     \
    return sub_group_non_uniform_scan_exclusive_##operation(x != 0) & 1;            \
  }                                                                                 \
  BUILTIN int sub_group_clustered_reduce_logical_##operation(int x, uint cluster) { \
    return sub_group_clustered_reduce_##operation(x != 0, cluster);                 \
  }
DEFINE_LOGICAL(and)
DEFINE_LOGICAL(or)
DEFINE_LOGICAL(xor)

// cl_intel_subgroups. Its shuffles up and down go on into a second value.

#define DEFINE_INTEL_SHUFFLES(T)                                                                       \
  BUILTIN T intel_sub_group_shuffle(T x, uint lane) { return fromLane(x, lane); }                      \
  BUILTIN T intel_sub_group_shuffle_xor(T x, uint bits) { return fromLane(x, subGroupLane() ^ bits); } \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                              \
    const uint lane = subGroupLane() + delta;                                                          \
    const T near = fromLane(current, lane), far = fromLane(next, lane);                                \
    return lane < WHOLE_SUB_GROUP ? near : far;                                                        \
  }                                                                                                    \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                            \
    const uint lane = subGroupLane() - delta;                                                          \
    const T near = fromLane(current, lane), far = fromLane(previous, lane);                            \
    return lane < WHOLE_SUB_GROUP ? near : far;                                                        \
  }
#define DEFINE_INTEL_VECTOR_SHUFFLES(T)                      \
  DEFINE_INTEL_SHUFFLES(T)                                   \
  VECTORIZE_VS(T, intel_sub_group_shuffle, T, uint)          \
  VECTORIZE_VS(T, intel_sub_group_shuffle_xor, T, uint)      \
  VECTORIZE_VVS(T, intel_sub_group_shuffle_down, T, T, uint) \
  VECTORIZE_VVS(T, intel_sub_group_shuffle_up, T, T, uint)
DEFINE_INTEL_VECTOR_SHUFFLES(short)
DEFINE_INTEL_VECTOR_SHUFFLES(ushort)
DEFINE_INTEL_VECTOR_SHUFFLES(int)
DEFINE_INTEL_VECTOR_SHUFFLES(uint)
DEFINE_INTEL_VECTOR_SHUFFLES(float)
DEFINE_INTEL_SHUFFLES(long)
DEFINE_INTEL_SHUFFLES(ulong)
DEFINE_INTEL_SHUFFLES(half)
DEFINE_INTEL_SHUFFLES(double)

#define BLOCK_WORD(i, p) p[subGroupLane() + i * WHOLE_SUB_GROUP]
#define DEFINE_VECTOR_BLOCKS(N, T, suffix)                                               \
  BUILTIN T##N intel_sub_group_block_read##suffix##N(const global T* p) {                \
    return (T##N)(COMPONENTS_##N(BLOCK_WORD, p));                                        \
  }                                                                                      \
  BUILTIN void intel_sub_group_block_write##suffix##N(global T* p, T##N words) {         \
    _Pragma("unroll") for (uint i = 0; i < N; ++i) BLOCK_WORD(i, p) = words[i];          \
  }
#define DEFINE_BLOCKS(T, suffix)                                                                     \
  BUILTIN T intel_sub_group_block_read##suffix(const global T* p) { return BLOCK_WORD(0, p); }       \
  BUILTIN void intel_sub_group_block_write##suffix(global T* p, T word) { BLOCK_WORD(0, p) = word; } \
  DEFINE_VECTOR_BLOCKS(2, T, suffix) DEFINE_VECTOR_BLOCKS(4, T, suffix) DEFINE_VECTOR_BLOCKS(8, T, suffix)
DEFINE_BLOCKS(uint, )
DEFINE_BLOCKS(ushort, _us)
