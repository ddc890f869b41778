// Joins values into a message, whatever the host's locale.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weft {

// Prints as 0x1F: for flags and enumerators.
struct Hex {
  uint64_t value;
};

void append(std::string& text, Hex number);
void append(std::string& text, const void* address);
void append(std::string& text, const std::array<size_t, 3>& triple);
inline void append(std::string& text, std::string_view more) { text += more; }
inline void append(std::string& text, const char* more) { text += more; }
inline void append(std::string& text, char more) { text += more; }
void append(std::string& text, std::integral auto number) { text += std::to_string(number); }

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

}  // namespace weft
