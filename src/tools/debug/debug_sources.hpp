#pragma once

#include "abi/program_contents.hpp"

namespace weft::debug {

// Writes the unit's source and headers into a folder of its own under WEFT_DEBUG, where a debugger can read them.
// Returns that folder.
std::string writeSources(const Unit& unit);

}  // namespace weft::debug
