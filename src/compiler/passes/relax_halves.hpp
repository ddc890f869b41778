#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Under the relaxed-math options, a chain of `mad` or `fma` on halves need not round at each step. The library's code
// does not have the caller's options, so this replaces such calls with an instruction that has. Run it before the
// built-ins are linked.
void relaxHalves(llvm::Function& function);

}  // namespace weft::compiler
