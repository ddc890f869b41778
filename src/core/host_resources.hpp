// How much of the machine this process may use.
#pragma once

#include <cstdint>

namespace weft {

// The CPUs in the affinity mask, or fewer under a cgroup quota. At least 1.
unsigned allowedCpus();
// The physical memory, or less under a cgroup limit.
uint64_t allowedMemoryBytes();

}  // namespace weft
