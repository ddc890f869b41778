#pragma once

#include "compiler/vectorizer/addresses.hpp"

namespace weft::compiler {

// Runs a copy of a scalar instruction for each active lane in turn, and gathers the results. This takes anything:
// atomics, printf, calls that are not inlined, and the accesses that have no vector form.
Leaves runLaneByLane(WideBuilder& builder, Addresses& addresses, llvm::Instruction& instruction);

}  // namespace weft::compiler
