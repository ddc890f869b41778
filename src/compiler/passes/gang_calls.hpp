// Calls that each work-item seems to make, and that become one call of a GangFunction for each vector.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

// `state` and each operand are i64. The function may touch no memory that the kernel can.
void createGangCall(llvm::IRBuilderBase& builder, llvm::StringRef symbol, uint32_t number, llvm::Value* state,
                    llvm::ArrayRef<llvm::Value*> operands, bool needsWholeGang = false);
bool isGangCall(const llvm::Instruction& instruction);

// Emits the real calls within one function.
class GangCalls {
 public:
  // `lanes` is an i32. `widen` gives an operand for all lanes.
  void emit(llvm::IRBuilderBase& builder, llvm::CallInst& call, llvm::Value* lanes,
            llvm::function_ref<llvm::Value*(llvm::Value*)> widen);

 private:
  llvm::AllocaInst* operands_ = nullptr;
};

// Lowers the gang calls that the vectorizer has left, each of which has one lane.
void lowerGangCalls(llvm::Function& function);

}  // namespace weft::compiler
