#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/kernel_info.hpp"

namespace llvm {
class Module;
}

namespace weft::cpu {

// Describes the kernels of a linked program, unless it has something that Clang accepts and no launch could run.
// Each such fault is added to the log.
std::optional<std::vector<KernelInfo>> checkExecutable(const llvm::Module& module, std::string& log);

}  // namespace weft::cpu
