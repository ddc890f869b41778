// Findings as people read them.
#pragma once

#include "tools/check/finding.hpp"

namespace weft::check {

std::string render(const Finding& finding);
std::string summaryLine(const Finding& finding, uint64_t count);

}  // namespace weft::check
