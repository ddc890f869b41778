#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

bool hasGenericPointers(const llvm::Function& function);

// Finishes what LLVM's inference of address spaces leaves where a generic pointer is plainly a cast: volatile accesses,
// and the question which space it points into. Private variables can then go to registers, local atomics need no lock,
// and accesses to different spaces are known to be apart.
void resolveGenericPointers(llvm::Function& function);

}  // namespace weft::compiler
