#include "compiler/passes/gang_calls.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/gang_call.hpp"
#include "compiler/analysis/markers.hpp"
#include "support/assert.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Its value is the GangFunction's symbol.
constexpr StringLiteral kGangCall = "weft-gang-call";
constexpr unsigned kSharedOperands = 2;
constexpr unsigned kMaxOperands = 6;

Function& declare(Module& module, const Twine& name, ArrayRef<Value*> operands, MemoryEffects effects) {
  SmallVector<Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  FunctionType* type = FunctionType::get(Type::getVoidTy(module.getContext()), types, false);
  auto& function = *cast<Function>(module.getOrInsertFunction(name.str(), type).getCallee());
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setMemoryEffects(effects);
  return function;
}

}  // namespace

void createGangCall(IRBuilderBase& builder, StringRef symbol, uint32_t number, Value* state, ArrayRef<Value*> operands,
                    bool needsWholeGang) {
  WEFT_ASSERT(operands.size() <= kMaxOperands);
  SmallVector<Value*> all{builder.getInt32(number), state};
  append_range(all, operands);
  Function& function = declare(*builder.GetInsertBlock()->getModule(), symbol + ".lane" + Twine(operands.size()), all,
                               MemoryEffects::inaccessibleMemOnly());
  function.addFnAttr(kGangCall, symbol);
  CallInst* call = builder.CreateCall(&function, all);
  call->setCannotMerge();  // or the number might come to differ between lanes
  needsWholeGang ? call->setConvergent() : markLaneIndependent(*call);
}

bool isGangCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(kGangCall);
}

void GangCalls::emit(IRBuilderBase& builder, CallInst& call, Value* lanes, function_ref<Value*(Value*)> widen) {
  Type* row = ArrayType::get(builder.getInt64Ty(), kMaxLanes);
  if (!operands_) {
    BasicBlock& top = call.getFunction()->getEntryBlock();
    operands_ = IRBuilder<>(&top, top.begin()).CreateAlloca(ArrayType::get(row, kMaxOperands));
    operands_->setAlignment(Align(64));
    markTemporary(*operands_);
  }
  for (const auto [index, operand] : enumerate(drop_begin(call.args(), kSharedOperands)))
    builder.CreateAlignedStore(widen(operand), builder.CreateConstInBoundsGEP1_64(row, operands_, index), Align(64));
  const std::array<Value*, 4> arguments{call.getArgOperand(0), call.getArgOperand(1), lanes, operands_};
  builder.CreateCall(&declare(*call.getModule(), call.getFnAttr(kGangCall).getValueAsString(), arguments,
                              MemoryEffects::inaccessibleMemOnly() | MemoryEffects::argMemOnly(ModRefInfo::Ref)),
                     arguments);
}

void lowerGangCalls(Function& function) {
  GangCalls calls;
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (!isGangCall(call)) continue;
    IRBuilder<> builder(&call);
    calls.emit(builder, cast<CallInst>(call), builder.getInt32(1), [](Value* operand) { return operand; });
    call.eraseFromParent();
  }
}

}  // namespace weft::compiler
