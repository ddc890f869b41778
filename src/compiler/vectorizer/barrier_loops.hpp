// The lanes of a gang go round a loop together, so they meet at a barrier only if they reach it in the same iteration.
// OpenCL demands that of `for`, `while` and `do`. It says nothing of the loops that `goto` makes.
// A collective counts as a barrier here.
#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Whether a loop that holds a barrier has several entries, so that lanes could be an iteration apart from the start.
bool jumpsIntoBarrierLoop(llvm::Function& function);

// Jumps back to one block count as one loop. This makes those that pass fewer barriers an inner loop, which all lanes
// finish before any goes on. It must run before LLVM gives each loop a single back edge.
void nestLoopsByBarriers(llvm::Function& function);

}  // namespace weft::compiler
