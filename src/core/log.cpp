#include "core/log.hpp"

#include <cstdio>

namespace weft {

void logLine(std::string_view text) {
  const std::string line = concat("weft: ", text, '\n');
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace weft
