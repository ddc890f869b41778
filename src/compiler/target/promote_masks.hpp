#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Without AVX-512, LLVM carries a vector of i1 from block to block in 16-bit or smaller elements, and packs and
// unpacks it at each end. This carries it in 32-bit elements, which is how compares leave it and blends take it.
// Run it last: any optimisation undoes it.
void promoteMasks(llvm::Function& function);

}  // namespace weft::compiler
