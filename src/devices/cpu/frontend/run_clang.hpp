#pragma once

#include <memory>
#include <string>

#include "devices/cpu/frontend/build_options.hpp"
#include "devices/cpu/frontend/header_files.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace weft::cpu {

struct ClangResult {
  std::unique_ptr<llvm::Module> module;  // null after an error
  std::string log;
  bool readsClock = false;  // through __DATE__ or __TIME__, so the next run gives another result
  bool pruned = false;
};

// Compiles one unit to unoptimised spir64 IR. Call on the compiler thread. IrConsumer explains pruning.
ClangResult runClang(const std::string& source, const BuildOptions& options, bool mayPrune,
                     const llvm::IntrusiveRefCntPtr<HeaderFiles>& files, llvm::LLVMContext& context);

}  // namespace weft::cpu
