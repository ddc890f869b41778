#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Whether a loop may wait for another work-item of the same warp, and so would never end if the warp ran in step.
// Unlike findWaitingLoops, this needs the built-ins as calls, as findStepping does.
bool maySpinWithinWarp(llvm::Function& entry);

}  // namespace weft::compiler
