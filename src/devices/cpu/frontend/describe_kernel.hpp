#pragma once

#include "core/kernel_info.hpp"
#include "devices/cpu/frontend/call_graph.hpp"

namespace weft::cpu {

// From the kernel's signature and the metadata that Clang put on it. Sizes stick at their maximum.
KernelInfo describeKernel(const llvm::Function& kernel, const FunctionSummary& summary);

}  // namespace weft::cpu
