#pragma once

#include "abi/kernel_info.hpp"
#include "compiler/frontend/call_graph.hpp"

namespace weft::compiler {

// From the kernel's signature and the metadata that Clang put on it. Sizes stick at their maximum.
KernelInfo describeKernel(const llvm::Function& kernel, const FunctionSummary& summary);

}  // namespace weft::compiler
