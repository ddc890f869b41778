#pragma once

#include <string_view>

namespace weft::check {

// Appends the name to WEFT_CHECK_COVERAGE, if that is set, so that a clean run can be told from one that checked
// nothing.
void recordCheckedKernel(std::string_view name);

}  // namespace weft::check
