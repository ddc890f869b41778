#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Gives every load, store, atomic and block operation a pointer into a named address space. Where a generic pointer may
// point into several, the operation is copied for each.
void nameSpacesOfAccesses(llvm::Function& entry);

}  // namespace weft::compiler
