// What a generic pointer points into.
#include "overloads.h"

// The compiler answers where it can, and else compares the address with those of the worker's memory.
uint spaceOf(const any_space void* pointer) __asm__("space_of") __attribute__((const));

enum { kPrivate = 0, kGlobal = 1, kLocal = 3 };

#define DEFINE_CAST(space, number)                                                               \
  space void* __to_##space(any_space void* pointer) {                                            \
    return spaceOf(pointer) == number ? __builtin_astype(pointer, space void*) : (space void*)0; \
  }
DEFINE_CAST(global, kGlobal)
DEFINE_CAST(local, kLocal)
DEFINE_CAST(private, kPrivate)

HELPER cl_mem_fence_flags fenceFor(uint space) { return space == kLocal ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(any_space void* pointer) { return fenceFor(spaceOf(pointer)); }
BUILTIN cl_mem_fence_flags get_fence(const any_space void* pointer) { return fenceFor(spaceOf(pointer)); }

BUILTIN void wait_group_events(int count, any_space event_t* events) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
