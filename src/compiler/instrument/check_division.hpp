#pragma once

#include "compiler/instrument/emitter.hpp"

namespace weft::compiler {

// integer-division, for the quotients that are used. The division still runs: guardDivision makes it safe.
void checkDivisions(CheckEmitter& emitter);

}  // namespace weft::compiler
