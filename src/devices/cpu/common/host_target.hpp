// The CPU that kernels are compiled for.
#pragma once

#include <string>

namespace weft::cpu {

struct HostTarget {
  std::string cpu;            // LLVM's name for it
  std::string features;       // as LLVM takes them: "+avx2,-avx512f,..."
  unsigned defaultWidth = 4;  // work-items per vector: the floats that one register holds
  bool hasFma = false;
};

// The host's CPU, or the one that WEFT_CPU names if the host can run its code.
const HostTarget& hostTarget();

}  // namespace weft::cpu
