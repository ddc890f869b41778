#pragma once

#include "compiler/instrument/emitter.hpp"

namespace weft::compiler {

// out-of-bounds, for subscripts on vectors that are values. A read past the end gives zero, and a write is skipped.
void checkSubscripts(CheckEmitter& emitter);

// Whether it picks a vector's component by an index that is not known to be in range.
bool isDoubtfulSubscript(const llvm::Instruction& instruction);

}  // namespace weft::compiler
