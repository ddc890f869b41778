#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Gives the program's conversions of NaNs, and of numbers out of range, the results that they have on NVIDIA's GPUs.
void convertAsGpu(llvm::Function& function);

}  // namespace weft::compiler
