#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "abi/printf_abi.hpp"

namespace weft::cpu {

struct FormattedText {
  std::string text;
  bool valid = true;
};

// Formats as OpenCL C's printf does, whatever the thread's locale. A conversion that is malformed or
// does not fit its argument is copied as it stands. Stops once the text is longer than `limit`.
FormattedText formatPrintf(std::string_view format, const PrintfArgument* arguments, const uint64_t* values,
                           size_t limit);

}  // namespace weft::cpu
