#pragma once

#include <string_view>

#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft {

// Writes "weft: TEXT" and a newline to standard error in one piece.
void logLine(std::string_view text);

template <class... Parts>
void logBuild(const Parts&... parts) {
  if (settings().logBuild) logLine(concat(parts...));
}

}  // namespace weft
