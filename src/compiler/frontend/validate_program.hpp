#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abi/requests.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Describes the kernels of a linked program, unless it has something that Clang accepts and no launch could run.
// Each such fault is added to the log.
std::optional<std::vector<KernelInfo>> validateExecutable(const llvm::Module& module, const ProgramRequest& request,
                                                          std::string& log);

}  // namespace weft::compiler
