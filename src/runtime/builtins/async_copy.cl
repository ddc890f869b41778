// Asynchronous copies and prefetch (6.12.10). Each work-item copies its share at once, so waiting is a barrier.
#include "overloads.h"

// Signed, so that the compiler may assume that an index made from them does not wrap.
HELPER long placeInGroup(void) {
  return ((long)get_local_id(2) * (long)get_local_size(1) + (long)get_local_id(1)) * (long)get_local_size(0) +
         (long)get_local_id(0);
}
HELPER long groupSize(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The outer loop is the same for all work-items, which keeps neighbours' accesses contiguous in a vector.
#define COPY_SHARE(count, toStride, fromStride)                               \
  for (long first = 0; first < (long)count; first += groupSize()) {           \
    const long i = first + placeInGroup();                                    \
    if (i < (long)count) to[i * (long)toStride] = from[i * (long)fromStride]; \
  }                                                                           \
  return event;

#define DEFINE_WIDTH(N, T)                                                                                            \
  BUILTIN event_t async_work_group_copy(local T##N* to, const global T##N* from, size_t count, event_t event){        \
      COPY_SHARE(count, 1, 1)} BUILTIN event_t async_work_group_copy(global T##N* to, const local T##N* from,         \
                                                                     size_t count, event_t event){                    \
      COPY_SHARE(count, 1, 1)} BUILTIN event_t async_work_group_strided_copy(local T##N* to, const global T##N* from, \
                                                                             size_t count, size_t stride,             \
                                                                             event_t event){COPY_SHARE(               \
      count, 1, stride)} BUILTIN event_t async_work_group_strided_copy(global T##N* to, const local T##N* from,       \
                                                                       size_t count, size_t stride,                   \
                                                                       event_t event){COPY_SHARE(count, stride, 1)}   \
  /* Only a hint, and the CPU's own prefetchers follow ranges. */                                                     \
  BUILTIN void prefetch(const global T##N* p, size_t count) {}

#define DEFINE_TYPE(T, U, BITS) EACH_WIDTH(DEFINE_WIDTH, T)
EACH_TYPE(DEFINE_TYPE)
FOR_HALF(DEFINE_TYPE)

BUILTIN void wait_group_events(int count, event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
