// What a variant counts for `weft profile --imitate`.
#pragma once

#include "abi/source_frame.hpp"

namespace weft {

struct CostTable {
  // A block of code, or an access to memory.
  struct Site {
    std::vector<uint32_t> frames;  // one for each line
    uint32_t bytes = 0;            // that each work-item accesses; 0 for a block
  };

  std::vector<SourceFrame> frames;
  std::vector<Site> sites;
};

// A GangFunction that takes the site's number. An access has its address as the operand.
inline constexpr const char* kCostSymbol = "weft.cost.count";

}  // namespace weft
