#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Linearized code runs a branch's false side first, while the mask of the true side waits. Down an else-if chain a mask
// would wait for every case. This inverts the branches whose false side is far the larger, so that few masks wait.
void runShortSidesFirst(llvm::Function& function);

}  // namespace weft::compiler
