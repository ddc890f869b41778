#include "compiler/spirv/function_body.hpp"

#include <llvm/IR/CFG.h>

#include "abi/address_spaces.hpp"
#include "compiler/spirv/declarations.hpp"

namespace weft::compiler::spirv {

using llvm::BasicBlock;
using llvm::Twine;
using llvm::Value;

FunctionBody::FunctionBody(Reader& reader, const FunctionsById& functions, const FunctionText& text)
    : reader_(reader), builder_(reader.builder), functions_(functions), function_(*text.function) {
  builder_.ClearInsertionPoint();
  for (const Instruction& instruction : text.all)
    if (instruction.op == Op::OpLabel)
      demand(blocks_.emplace(instruction.word(0), BasicBlock::Create(function_.getContext(), "", &function_)).second,
             "the label %" + Twine(instruction.word(0)) + " is defined twice");
}

BasicBlock* FunctionBody::block(Id label) const {
  const auto found = blocks_.find(label);
  demand(found != blocks_.end(), "%" + Twine(label) + " is no label of this function");
  return found->second;
}

Value* FunctionBody::valueOf(Id id, llvm::Type* type) {
  Value* value = reader_.value(id);
  demand(value->getType() == type, "%" + Twine(id) + " has the wrong type");
  return value;
}

void FunctionBody::demandOpenBlock() const {
  demand(builder_.GetInsertBlock() && !builder_.GetInsertBlock()->getTerminator(), "it is in no block");
}

void FunctionBody::read(const Instruction& instruction) {
  if (instruction.op == Op::OpLabel) return builder_.SetInsertPoint(block(instruction.word(0)));
  if (instruction.op == Op::OpNop) return;
  demandOpenBlock();
  switch (instruction.op) {
    case Op::OpVariable: readVariable(instruction); break;
    case Op::OpFunctionCall: readCall(instruction); break;
    case Op::OpPhi:
      reader_.define(instruction.word(1), instruction.word(0),
                     builder_.CreatePHI(reader_.dataType(instruction.word(0)), instruction.size() / 2 - 1));
      break;
    case Op::OpBranch: builder_.CreateBr(block(instruction.word(0))); break;
    case Op::OpBranchConditional: readConditionalBranch(instruction); break;
    case Op::OpSwitch: readSwitch(instruction); break;
    case Op::OpReturn:
      demand(function_.getReturnType()->isVoidTy(), "the function must return a value");
      builder_.CreateRetVoid();
      break;
    case Op::OpReturnValue: builder_.CreateRet(valueOf(instruction.word(0), function_.getReturnType())); break;
    case Op::OpUnreachable: builder_.CreateUnreachable(); break;
    // The pipeline finds the structure, and decides on unrolling, by itself.
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge:
    case Op::OpLoopControlINTEL: break;
    default: readOperation(reader_, instruction);
  }
}

void FunctionBody::readVariable(const Instruction& instruction) {
  demand(addressSpaceOf(instruction.word(2)) == kPrivateSpace, "a function's variable has the storage class Function");
  llvm::Type* type = reader_.pointeeOf(instruction.word(0));
  const llvm::Align alignment =
      reader_.alignmentOf(instruction.word(1)).value_or(function_.getDataLayout().getABITypeAlign(type));
  auto* variable = new llvm::AllocaInst(type, kPrivateSpace, nullptr, alignment);
  BasicBlock& entry = function_.getEntryBlock();
  variable->insertInto(&entry, lastVariable_ ? std::next(lastVariable_->getIterator()) : entry.begin());
  lastVariable_ = variable;
  reader_.define(instruction.word(1), instruction.word(0), variable);
  if (instruction.size() > 3) builder_.CreateAlignedStore(valueOf(instruction.word(3), type), variable, alignment);
}

void FunctionBody::readCall(const Instruction& instruction) {
  const auto found = functions_.find(instruction.word(2));
  demand(found != functions_.end(), "%" + Twine(instruction.word(2)) + " is no function");
  llvm::Function& callee = *found->second->function;
  const Instruction operands = instruction.after(3);
  demand(operands.size() == callee.arg_size(),
         "it passes " + Twine(operands.size()) + " arguments to a function of " + Twine(callee.arg_size()));
  llvm::SmallVector<Value*> arguments;
  for (const llvm::Argument& parameter : callee.args())
    arguments.push_back(valueOf(operands.word(parameter.getArgNo()), parameter.getType()));
  llvm::CallInst* call = callDirectly(builder_, callee, arguments);
  if (!call->getType()->isVoidTy()) reader_.define(instruction.word(1), instruction.word(0), call);
}

void FunctionBody::readConditionalBranch(const Instruction& instruction) {
  Value* condition = valueOf(instruction.word(0), builder_.getInt1Ty());
  BasicBlock* ifTrue = block(instruction.word(1));
  builder_.CreateCondBr(condition, ifTrue, block(instruction.word(2)));
}

void FunctionBody::readSwitch(const Instruction& instruction) {
  Value* selector = reader_.value(instruction.word(0));
  auto* type = llvm::dyn_cast<llvm::IntegerType>(selector->getType());
  demand(type && type->getBitWidth() <= 64, "the selector is no integer");
  const size_t words = type->getBitWidth() > 32 ? 2 : 1;
  llvm::SwitchInst* branch = builder_.CreateSwitch(selector, block(instruction.word(1)));
  for (Instruction rest = instruction.after(2); rest.size() != 0; rest = rest.after(words + 1)) {
    const uint64_t literal = rest.word(0) | (words == 2 ? uint64_t{rest.word(1)} << 32 : 0);
    branch->addCase(llvm::ConstantInt::get(type, literal & type->getBitMask()), block(rest.word(words)));
  }
}

// SPIR-V names a block once, and IR once for each of its edges.
void FunctionBody::completePhi(const Instruction& instruction) {
  auto* phi = llvm::cast<llvm::PHINode>(reader_.findValue(instruction.word(1)));
  llvm::DenseMap<BasicBlock*, Id> ids;
  for (Instruction rest = instruction.after(2); rest.size() != 0; rest = rest.after(2))
    ids[block(rest.word(1))] = rest.word(0);
  llvm::DenseMap<BasicBlock*, Value*> values;
  for (BasicBlock* from : llvm::predecessors(phi->getParent())) {
    demand(ids.contains(from), "it has no value for one of the blocks that branch to its own");
    builder_.SetInsertPoint(from->getTerminator());
    Value*& value = values[from];
    if (!value) value = valueOf(ids[from], phi->getType());
    phi->addIncoming(value, from);
  }
}

void FunctionBody::finish() {
  for (const BasicBlock& each : function_) demand(each.getTerminator() != nullptr, "a block ends without a branch");
}

}  // namespace weft::compiler::spirv
