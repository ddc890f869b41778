#pragma once

#include "abi/requests.hpp"

namespace weft::compiler {

// Marks the kernels that are to run in warps, as the request says. Each warp is then a sub-group.
void chooseKernelsInWarps(const ProgramRequest& request, CompiledUnits& program);

}  // namespace weft::compiler
