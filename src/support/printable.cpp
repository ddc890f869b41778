#include "support/printable.hpp"

namespace weft {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (code >= 0x80 && code < 0xa0 && shown.ends_with('\xc2'))  // U+0080 to U+009F
      shown.back() = '?';
    else
      shown += (code < ' ' && byte != '\t') || code == 0x7f ? '?' : byte;
  }
  return shown;
}

}  // namespace weft
