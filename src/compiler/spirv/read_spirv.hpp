// Turns a SPIR-V module into the IR that Clang makes of OpenCL C. docs/spirv.md says what it takes.
#pragma once

#include <llvm/IR/FMF.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "abi/program_contents.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace weft::compiler {

struct SpirvOptions {
  llvm::FastMathFlags relaxations;  // for all floating-point arithmetic
  bool needsUniformGroups = false;
  bool describesVariables = false;
  std::string sourceFolder = ".";
};

struct SpirvUnit {
  std::unique_ptr<llvm::Module> module;
  // The files that its line tables name. The text is empty unless the module has it.
  std::vector<Header> files;
};

// Throws InvalidSpirv, which names the instruction or the capability at fault.
SpirvUnit readSpirv(std::string_view bytes, const SpirvOptions& options, llvm::LLVMContext& context);

}  // namespace weft::compiler
