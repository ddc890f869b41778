#include "support/text.hpp"

#include <cinttypes>
#include <cstdio>

namespace weft {

void append(std::string& text, Hex number) {
  char digits[20];
  std::snprintf(digits, sizeof digits, "0x%" PRIX64, number.value);
  text += digits;
}

void append(std::string& text, const void* address) {
  if (address)
    append(text, Hex{reinterpret_cast<uintptr_t>(address)});
  else
    text += "NULL";
}

void append(std::string& text, const std::array<size_t, 3>& triple) {
  text += concat('(', triple[0], ", ", triple[1], ", ", triple[2], ')');
}

}  // namespace weft
