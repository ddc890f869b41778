#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// The code generator's schedulers are quadratic in the length of a block, and its register allocator takes the number
// of live values times the code that they span. This cuts very long blocks into short ones, and keeps the values that
// go unused for long on the stack, where the allocator would have put them. Run last: optimisations would undo it.
void cutLongBlocks(llvm::Function& function);

}  // namespace weft::compiler
