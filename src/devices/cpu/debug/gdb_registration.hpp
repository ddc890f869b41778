#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace weft::cpu {

// Tells gdb, through its JIT interface, of an object file whose sections are loaded at these addresses. The code must
// stay mapped for good: gdb would go on writing its breakpoints to whatever took its place.
void registerWithGdb(std::string object, const std::map<std::string, uint64_t>& sectionAddresses);

}  // namespace weft::cpu
