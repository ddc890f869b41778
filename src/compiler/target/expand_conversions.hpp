#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// LLVM makes a saturating conversion of a vector one element at a time. This makes it x86's own conversion, which
// gives the lowest integer for all that is out of range, and mends the two cases that differ. Run it last.
void expandConversions(llvm::Function& function);

}  // namespace weft::compiler
