#pragma once

#include "compiler/instrument/bad_results.hpp"

namespace weft::compiler {

// overflow: signed arithmetic, the operands of mul24 and mad24, and conversions of real numbers that do not saturate.
void checkOverflows(BadResults& results);

}  // namespace weft::compiler
