#pragma once

#include "compiler/instrument/emitter.hpp"

namespace weft::compiler {

// integer-division. The division still runs: guardDivision makes it safe.
void checkDivisions(CheckEmitter& emitter);

}  // namespace weft::compiler
