#pragma once

#include <cstdint>

#include "core/command.hpp"
#include "devices/cpu/check/check_tables.hpp"
#include "devices/cpu/common/kernel_abi.hpp"

namespace weft::cpu {

// A kernel's machine code for one VariantKey, and what a launch must know to call it.
struct Variant {
  KernelEntry entry = nullptr;
  uint64_t stackBytes = 0;
  // As in LoweredKernel.
  unsigned width = 1;
  uint64_t scratchBytesPerGang = 0;
  bool hasBarriers = false;
  uint64_t localAlignment = 1;
  bool waits = false;
  bool hasLoops = true;
  bool flushesDenormals = false;
  CheckTables checkTables;
  Pace pace;
};

}  // namespace weft::cpu
