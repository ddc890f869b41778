// How the front end tells the checker that a pointer is the start of a row or a member array: by a step of no bytes,
// which means nothing to anyone else.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace weft::cpu {

inline constexpr llvm::StringLiteral kArrayMark = "weft.array";

inline llvm::Value* createArrayMark(llvm::Value* start, llvm::ConstantInt* bytes, llvm::Instruction& before) {
  llvm::Value* none = llvm::ConstantInt::get(bytes->getType(), 0);
  auto* mark = llvm::GetElementPtrInst::Create(llvm::Type::getInt8Ty(start->getContext()), start, none, "",
                                               before.getIterator());
  mark->setMetadata(kArrayMark, llvm::MDNode::get(start->getContext(), llvm::ConstantAsMetadata::get(bytes)));
  return mark;
}

// Null for any other instruction.
inline llvm::ConstantInt* markedArrayBytes(const llvm::Instruction& instruction) {
  const llvm::MDNode* mark = instruction.getMetadata(kArrayMark);
  return mark ? llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(0)) : nullptr;
}

}  // namespace weft::cpu
