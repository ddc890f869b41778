#pragma once

namespace llvm {
class Function;
}

namespace weft::cpu {

// OpenCL gives x / 0 and INT_MIN / -1 an unspecified value. LLVM calls both undefined, and x86 traps.
// Run before any optimisation that could delete the code around the division.
void guardDivision(llvm::Function& function);

}  // namespace weft::cpu
