#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

struct FunctionText {
  llvm::ArrayRef<Instruction> all;  // from OpFunction up to OpFunctionEnd
  std::vector<Instruction> parameters;
  llvm::Function* function = nullptr;

  Id id() const { return all.front().word(1); }
};

using FunctionsById = std::unordered_map<Id, const FunctionText*>;

// Reads a function's blocks, variables, branches and calls, and hands all else to the rules.
class FunctionBody {
 public:
  FunctionBody(Reader& reader, const FunctionsById& functions, const FunctionText& text);

  void read(const Instruction& instruction);
  // Once all of them are read, for each OpPhi. Its operands may be defined after it.
  void completePhi(const Instruction& instruction);
  void finish();

 private:
  llvm::BasicBlock* block(Id label) const;
  llvm::Value* valueOf(Id id, llvm::Type* type);
  void demandOpenBlock() const;
  void readVariable(const Instruction& instruction);
  void readCall(const Instruction& instruction);
  void readSwitch(const Instruction& instruction);
  void readConditionalBranch(const Instruction& instruction);

  Reader& reader_;
  llvm::IRBuilder<>& builder_;
  const FunctionsById& functions_;
  llvm::Function& function_;
  std::unordered_map<Id, llvm::BasicBlock*> blocks_;
  llvm::AllocaInst* lastVariable_ = nullptr;
};

}  // namespace weft::compiler::spirv
