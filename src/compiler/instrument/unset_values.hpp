// Follows unset bits through a function's values. Shadows are made only for the values that someone asks about.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

struct Shadow {
  llvm::Value* unset;   // a 1 for each unset bit, in integers of the value's shape
  llvm::Value* origin;  // an UnsetOrigin, which counts only if a bit is unset
};

// A struct has one bit for the whole.
llvm::Type* shadowType(llvm::Type* type);

// An UnsetOrigin. `object` is an i32 and `offset` an i64.
llvm::Value* makeOrigin(llvm::IRBuilderBase& builder, uint32_t site, llvm::Value* object, llvm::Value* offset);

// The shadow of `left OPERATION right`, given the values and their shadows.
Shadow shadowOfOperation(llvm::IRBuilderBase& builder, unsigned opcode, llvm::Value* left, llvm::Value* right,
                         const Shadow& leftShadow, const Shadow& rightShadow);

class UnsetValues {
 public:
  // All sources come first. Any value that none of them reaches is set.
  void addSource(llvm::Instruction& source, const Shadow& shadow);
  // The same for one that is also unset where its operands make it so.
  void addTaint(llvm::Instruction& source, const Shadow& shadow);

  bool mayBeUnset(const llvm::Value* value) const { return reached_.contains(value); }
  bool isSurelyComputed(const Shadow& shadow) const { return computed_.contains(shadow.origin); }
  Shadow of(llvm::Value* value);

 private:
  void reach(llvm::Instruction& source);
  Shadow trace(llvm::Value* value);
  Shadow derive(llvm::Instruction& instruction);
  llvm::Value* unsetBits(llvm::IRBuilderBase& builder, llvm::Instruction& instruction);
  llvm::Value* unsetBitsOfCall(llvm::IRBuilderBase& builder, llvm::CallInst& call);
  llvm::Value* unsetWhereOperandsAre(llvm::IRBuilderBase& builder, llvm::Instruction& instruction);

  llvm::DenseSet<const llvm::Value*> reached_;
  llvm::DenseSet<const llvm::Value*> computed_;  // origins that have UnsetOrigin::kComputed
  llvm::DenseMap<llvm::Value*, Shadow> shadows_;
  llvm::DenseMap<llvm::Value*, Shadow> taints_;
  llvm::SmallVector<llvm::PHINode*> openPhis_;
};

}  // namespace weft::compiler
