// Findings as a terminal shows them: in the form of a compiler's errors, which editors already understand.
#pragma once

#include <string>

#include "tools/check/finding.hpp"

namespace weft::check {

std::string render(const Finding& finding, bool colored);
std::string summaryLine(const Finding& finding, uint64_t count);

// "(3, 0, 0)"
std::string tupleText(const Size3& ids);

}  // namespace weft::check
