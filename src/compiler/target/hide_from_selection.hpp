#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

// The same vector, of whole words, but the code generator does not combine what makes it with what uses it.
inline llvm::Value* hideFromSelection(llvm::IRBuilderBase& builder, llvm::Value* vector) {
  // The fence takes only floats.
  auto* floats = llvm::FixedVectorType::get(builder.getFloatTy(), vector->getType()->getPrimitiveSizeInBits() / 32);
  return builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(vector, floats), floats),
                               vector->getType());
}

}  // namespace weft::compiler
