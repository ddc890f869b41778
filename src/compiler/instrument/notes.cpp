#include "compiler/instrument/notes.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr std::array<StringLiteral, 11> kNames{"",
                                               "weft.note.unset",
                                               "weft.note.declare",
                                               "weft.note.array",
                                               "weft.note.struct",
                                               "weft.note.pieces",
                                               "weft.note.aligned",
                                               "weft.note.derived",
                                               "weft.note.target",
                                               "weft.note.begin",
                                               "weft.note.end"};
constexpr StringLiteral kVariable = "weft.variable";
constexpr StringLiteral kUnchecked = "weft.unchecked";

}  // namespace

// One declaration serves all types: a call has a function type of its own.
CallInst* createNote(IRBuilderBase& builder, IrNote note, Type* result, ArrayRef<Value*> operands) {
  SmallVector<Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(kNames[static_cast<size_t>(note)], FunctionType::get(result, types, false)), operands);
}

void noteAlignment(IRBuilderBase& builder, Value* address, uint64_t alignment) {
  createNote(builder, IrNote::Aligned, builder.getVoidTy(), {address, builder.getInt64(alignment)});
}

IrNote noteOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const auto* name = call ? find(kNames, call->getCalledOperand()->getName()) : kNames.end();
  return name == kNames.end() ? IrNote::None : static_cast<IrNote>(name - kNames.begin());
}

void removeNotes(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    call.setMetadata(kVariable, nullptr);
    const IrNote note = noteOf(call);
    if (note == IrNote::None) continue;
    // Zero, because the optimiser may delete a test of an undefined value, and the finding with it.
    if (!call.use_empty())
      call.replaceAllUsesWith(note == IrNote::Unset ? Constant::getNullValue(call.getType()) : call.getOperand(0));
    call.eraseFromParent();
  }
}

void setVariable(Instruction& instruction, StringRef name, DILocation* declared) {
  LLVMContext& context = instruction.getContext();
  instruction.setMetadata(kVariable, MDNode::get(context, {MDString::get(context, name), declared}));
}

std::pair<StringRef, DILocation*> variableOf(const Instruction& instruction) {
  const MDNode* variable = instruction.getMetadata(kVariable);
  if (!variable) return {};
  return {cast<MDString>(variable->getOperand(0))->getString(), cast_or_null<DILocation>(variable->getOperand(1))};
}

void setUnchecked(Instruction& instruction) {
  instruction.setMetadata(kUnchecked, MDNode::get(instruction.getContext(), {}));
}

bool isUnchecked(const Instruction& instruction) { return instruction.hasMetadata(kUnchecked); }

}  // namespace weft::compiler
