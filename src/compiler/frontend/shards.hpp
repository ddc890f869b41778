// Reading any part of a bitcode module takes time in step with all of it. So a program with many kernels is stored as
// several modules, the shards, each with some kernels and all that they reach.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "abi/kernel_info.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

std::string writeBitcode(const llvm::Module& module);

// Sets each kernel's `shard`.
std::vector<std::string> writeShards(llvm::Module& module, std::span<KernelInfo> kernels);

}  // namespace weft::compiler
