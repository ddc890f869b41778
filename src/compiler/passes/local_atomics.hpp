#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// One thread runs a whole group, so atomics on local memory need no lock. Nor do those on a worker's copy.
void lowerLocalAtomics(llvm::Function& entry);

}  // namespace weft::compiler
