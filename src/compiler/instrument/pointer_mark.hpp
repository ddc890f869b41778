// How the front end tells the checker what only a pointer's type in the source says: by a step of no bytes, which means
// nothing to anyone else.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "compiler/instrument/notes.hpp"

namespace weft::compiler {

inline constexpr llvm::StringLiteral kPointerMark = "weft.pointer";

// The note that the pointer gets in a kernel that is checked, and that note's second operand.
struct PointerMark {
  IrNote note = IrNote::None;
  uint64_t bytes = 0;
};

inline llvm::Value* createPointerMark(llvm::Value* pointer, PointerMark mark, llvm::Instruction& before) {
  llvm::LLVMContext& context = pointer->getContext();
  const auto number = [&](uint64_t value) { return llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), value); };
  auto* step =
      llvm::GetElementPtrInst::Create(llvm::Type::getInt8Ty(context), pointer, {number(0)}, "", before.getIterator());
  step->setMetadata(kPointerMark,
                    llvm::MDNode::get(context, {llvm::ConstantAsMetadata::get(number(static_cast<uint64_t>(mark.note))),
                                                llvm::ConstantAsMetadata::get(number(mark.bytes))}));
  return step;
}

// Its note is None for any other instruction.
inline PointerMark pointerMarkOf(const llvm::Instruction& instruction) {
  const llvm::MDNode* mark = instruction.getMetadata(kPointerMark);
  if (!mark) return {};
  const auto number = [&](unsigned index) {
    return llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(index))->getZExtValue();
  };
  return {static_cast<IrNote>(number(0)), number(1)};
}

}  // namespace weft::compiler
