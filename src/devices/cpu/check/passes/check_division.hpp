#pragma once

#include "devices/cpu/check/passes/emitter.hpp"

namespace weft::cpu {

// integer-division. The division still runs: guardDivision makes it safe.
void checkDivisions(CheckEmitter& emitter);

}  // namespace weft::cpu
