#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Whether a loop may wait for another work-item of the same warp, which in step it would hold up for ever. The entry
// function is as findStepping takes it.
bool maySpinWithinWarp(llvm::Function& entry);

}  // namespace weft::compiler
