#pragma once

#include <string>
#include <vector>

#include "devices/cpu/lowering/pipeline.hpp"

namespace weft::cpu {

// A line of the source whose loads or stores are not contiguous across a vector's work-items.
struct ScatteredLine {
  std::string file;
  uint32_t line = 0;
  bool stores = false;

  auto operator<=>(const ScatteredLine&) const = default;
};

struct CompiledVariant {
  LoweredKernel lowered;
  std::string object;
  uint64_t stackBytes = 0;               // at most
  std::vector<ScatteredLine> scattered;  // only while profiling
};

}  // namespace weft::cpu
