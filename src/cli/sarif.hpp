#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

// A SARIF 2.1.0 log of the findings in a WEFT_REPORT file.
std::string sarifOf(std::string_view report);

}  // namespace weft::cli
