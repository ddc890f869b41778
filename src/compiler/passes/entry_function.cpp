#include "compiler/passes/entry_function.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "compiler/analysis/reached_globals.hpp"
#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

Value* loadAt(IRBuilderBase& builder, Type* type, Value* block, uint64_t offset) {
  Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset);
  return builder.CreateAlignedLoad(type, address, commonAlignment(Align(alignof(uint64_t)), offset));
}

Value* unpackArgument(IRBuilderBase& builder, Value* block, const Argument& parameter, const ArgInfo& arg) {
  const auto slot = [&] { return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, arg.offset); };
  if (arg.kind == ArgKind::Image || arg.kind == ArgKind::Sampler) return slot();
  if (arg.kind == ArgKind::Local) {
    Value* memory = loadContextField(builder, parameter.getType(), offsetof(WorkContext, localMemory));
    // The mask changes nothing, but shows how the argument is aligned.
    Value* offset = builder.CreateAnd(loadAt(builder, builder.getInt64Ty(), block, arg.offset), -kMaxAlignment);
    return builder.CreateInBoundsPtrAdd(memory, offset);
  }
  if (Type* structure = parameter.getParamByValType()) {
    markStructSlot(*builder.GetInsertBlock()->getParent(), arg.offset, arg.size);
    // Each work-item may change its own copy. The optimiser drops the copy if none does.
    AllocaInst* copy = builder.CreateAlloca(structure);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), slot(), commonAlignment(Align(kMaxAlignment), arg.offset), arg.size);
    return copy;
  }
  return loadAt(builder, parameter.getType(), block, arg.offset);
}

void describeBlock(Argument& block, uint64_t bytes, Align alignment) {
  AttrBuilder attributes(block.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly).addAlignmentAttr(alignment);
  block.addAttrs(attributes.addDereferenceableAttr(bytes));
}

void retarget(Function& function, const TargetMachine& target) {
  function.setCallingConv(CallingConv::C);
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction)) call->setCallingConv(CallingConv::C);
  // `restrict` would let a store be forwarded across a barrier, past another work-item's store.
  for (Argument& parameter : function.args())
    if (function.getName() != kEntrySymbol) parameter.removeAttr(Attribute::NoAlias);
  if (function.isDeclaration()) return;
  function.removeFnAttr(Attribute::OptimizeNone);
  function.setDoesNotThrow();
  function.addFnAttr("frame-pointer", "all");  // without one, vectors are spilled to unaligned slots
  function.addFnAttr("target-features", target.getTargetFeatureString());
  // A refined estimate of a quotient can be 3 ULP off, and OpenCL allows 2.5 even under the relaxed-math options.
  function.addFnAttr("reciprocal-estimates", "none");
  setTargetAttributes(function, target);
}

}  // namespace

Function& createEntry(Function& kernel, const KernelInfo& info) {
  IRBuilder<> builder(kernel.getContext());
  Type* block = builder.getPtrTy(kConstantSpace);
  Function* entry = Function::Create(FunctionType::get(builder.getVoidTy(), {block, block}, false),
                                     Function::ExternalLinkage, kEntrySymbol, kernel.getParent());
  entry->getArg(0)->setName("arguments");
  entry->getArg(1)->setName("context");
  describeBlock(*entry->getArg(0), info.argumentBytes, Align(alignof(uint64_t)));
  describeBlock(*entry->getArg(1), sizeof(WorkContext), Align(alignof(WorkContext)));

  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "entry", entry));
  SmallVector<Value*> operands;
  for (Argument& parameter : kernel.args()) {
    operands.push_back(unpackArgument(builder, argumentBlock(*entry), parameter, info.args[parameter.getArgNo()]));
    parameter.removeAttr(Attribute::ByVal);
    parameter.removeAttr(Attribute::Alignment);
  }
  kernel.setCallingConv(CallingConv::C);  // a kernel cannot be called
  builder.CreateCall(&kernel, operands);
  builder.CreateRetVoid();
  return *entry;
}

void isolateEntry(Function& entry, const TargetMachine& target) {
  Module& module = *entry.getParent();
  removeUnreachedGlobals(entry);
  module.setTargetTriple(target.getTargetTriple());
  module.setDataLayout(target.createDataLayout());
  for (GlobalObject& object : module.global_objects()) {
    if (&object == &entry || object.isDeclaration()) continue;
    object.setLinkage(GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
    object.setSection("");
    // Code generation calls memcpy and its like by name, and must not find the program's own.
    object.setName("weft.own." + object.getName().str());
  }
  for (Function& function : module) retarget(function, target);
}

void removeUnreachedGlobals(Function& entry) {
  ReachedGlobals reached;
  addReachedGlobals(entry, reached);
  SmallVector<GlobalValue*> unreached;
  for (GlobalValue& global : entry.getParent()->global_values())
    if (!reached.contains(&global)) unreached.push_back(&global);
  for (GlobalValue* global : unreached)
    if (auto* function = dyn_cast<Function>(global)) function->deleteBody();
  for (GlobalValue* global : unreached) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

Value* loadContextField(IRBuilderBase& builder, Type* type, size_t offset) {
  return loadAt(builder, type, builder.GetInsertBlock()->getParent()->getArg(1), offset);
}

}  // namespace weft::compiler
