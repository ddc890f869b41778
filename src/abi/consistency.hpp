// Code under a valid checksum is trusted. The numbers beside it size allocations and copies, so they are checked.
#pragma once

#include "abi/requests.hpp"

namespace weft {

// Whether a successful build could have made this.
bool isConsistent(const ProgramContents& contents);
bool isConsistent(const CompiledVariant& variant, const VariantKey& key);

}  // namespace weft
