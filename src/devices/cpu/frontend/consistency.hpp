// Bitcode under a valid checksum is trusted. The numbers beside it size allocations and copies, so they are checked.
#pragma once

#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// Whether a successful build could have made this.
bool isConsistent(const ProgramContents& contents);

}  // namespace weft::cpu
