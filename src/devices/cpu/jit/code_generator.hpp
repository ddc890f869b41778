#pragma once

#include <llvm/Support/CodeGen.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::cpu {

// Borrows a target machine for hostTarget(). One is slow to make and serves one thread at a time, so they are pooled.
class CodeGenerator {
 public:
  // Without `optimize` the code is poor, but the time that it takes is linear.
  explicit CodeGenerator(bool optimize);
  ~CodeGenerator();

  llvm::TargetMachine& target() const { return *target_; }
  // An object file or its assembly. This leaves the module in no state for further use.
  llvm::Expected<std::string> emit(llvm::Module& module, llvm::CodeGenFileType kind) const;

 private:
  std::unique_ptr<llvm::TargetMachine> target_;
};

}  // namespace weft::cpu
