#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// OpenCL 1.2 has no atomic arithmetic on real numbers, so programs retry a compare-and-swap, or a pair of exchanges,
// until it gets through. This replaces such a loop by one `atomicrmw`, if nothing uses the values that it saw.
void replaceRetryLoops(llvm::Function& function);

}  // namespace weft::compiler
