#pragma once

#include <llvm/ADT/StringSet.h>

#include <memory>
#include <string>

#include "abi/build_options.hpp"
#include "compiler/frontend/clang_arguments.hpp"
#include "compiler/frontend/header_files.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace weft::compiler {

struct ClangResult {
  std::unique_ptr<llvm::Module> module;  // null after an error
  std::string log;
  bool readsClock = false;  // through __DATE__ or __TIME__, so the next run gives another result
  bool pruned = false;
  unsigned errors = 0;
  bool usesWhatWeftLacks = false;  // pipes, or device-side enqueue
  llvm::StringSet<> testedMacros;  // those of extensions and features that the source has asked about
};

struct UnitOptions {
  BuildOptions build;
  Dialect dialect;
  bool mayPrune = false;        // see IrConsumer
  bool keepsVariables = false;  // see ProgramRequest
};

// Compiles one unit to unoptimised spir64 IR.
ClangResult runClang(const std::string& source, UnitOptions options, const llvm::IntrusiveRefCntPtr<HeaderFiles>& files,
                     llvm::LLVMContext& context);

}  // namespace weft::compiler
