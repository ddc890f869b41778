#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Whether most of the function is dozens of alternatives, of which each work-item picks its own, as in deep decision
// trees and interpreters. A gang would run them for one lane at a time, which is slower than scalar code and takes
// several times as long to compile.
bool branchesScatterLanes(llvm::Function& function);

}  // namespace weft::compiler
