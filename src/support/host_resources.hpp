// How much of the machine this process may use.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace weft {

// The CPUs in the affinity mask, or fewer under a cgroup quota. At least 1.
unsigned allowedCpus();
// A new thread has the mask of the one that started it, which may be pinned. This gives it the one that was counted.
void spreadOverAllowedCpus(pthread_t thread);
// The physical memory, or less under a cgroup limit.
uint64_t allowedMemoryBytes();

inline size_t pageBytes() { return getpagesize(); }

}  // namespace weft
