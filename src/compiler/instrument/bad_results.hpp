// Results that OpenCL leaves undefined are findings only where they are used, so they are followed as unset values are.
#pragma once

#include "compiler/instrument/emitter.hpp"
#include "compiler/instrument/unset_values.hpp"

namespace weft::compiler {

class BadResults {
 public:
  // Before any check is added to the function.
  explicit BadResults(CheckEmitter& emitter);

  llvm::ArrayRef<llvm::Instruction*> program() const { return program_; }

  // `isBad` has the result's shape. So has `problem`, which gives a Problem as an i32, or is one for all components.
  void add(llvm::Instruction& operation, llvm::Value* isBad, llvm::Value* problem, CheckSite site = {});
  void reportUses();

 private:
  void markResults(const llvm::Instruction& operation);
  void report(llvm::Instruction& user, llvm::Value* operand);

  CheckEmitter& emitter_;
  llvm::SmallVector<llvm::Instruction*> program_;
  llvm::SmallVector<std::pair<llvm::Instruction*, Shadow>> sources_;
  UnsetValues values_;
  llvm::DenseMap<const llvm::Value*, const llvm::Instruction*> sourceOf_;  // null for a value that several lead to
};

}  // namespace weft::compiler
