#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// OpenCL gives x / 0 and INT_MIN / -1 an unspecified value. LLVM calls both undefined, and some CPUs trap.
// Run before any optimisation that could delete the code around the division.
void guardDivision(llvm::Function& function);

}  // namespace weft::compiler
