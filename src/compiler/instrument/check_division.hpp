#pragma once

#include "compiler/instrument/bad_results.hpp"

namespace weft::compiler {

// integer-division, for the quotients that are used. The division still runs: guardDivision makes it safe.
void checkDivisions(BadResults& results);

}  // namespace weft::compiler
