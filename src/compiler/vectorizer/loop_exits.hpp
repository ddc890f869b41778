#pragma once

namespace llvm {
class Module;
}

namespace weft::compiler {

// To LLVM, what comes before a `break` or a `return` is no part of the loop, so work-items would run it together
// whichever iteration they left in. Where it has a sub-group function, this gives it a way back that is never taken.
// It also joins a loop's `continue`s, which would else become a loop of their own.
//
// The functions must be as Clang left them, with their blocks in the source's order and their variables in memory.
void keepCollectivesInLoops(llvm::Module& module);

}  // namespace weft::compiler
