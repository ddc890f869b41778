#include "compiler/instrument/debug_info.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "abi/address_spaces.hpp"
#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// DW_OP_constu SPACE, DW_OP_swap, DW_OP_xderef, which gdb does not know.
DIExpression* withoutAddressSpace(DIExpression* location) {
  const ArrayRef<uint64_t> operations = location->getElements();
  const bool named =
      operations.size() >= 4 && operations[0] == dwarf::DW_OP_constu && operations[3] == dwarf::DW_OP_xderef;
  return named ? DIExpression::get(location->getContext(), operations.drop_front(4)) : location;
}

// A debugger knows only the platform's calling convention, which passes no struct as spir64 code does.
bool debuggerCanCall(const Function& function) {
  const auto agrees = [](const Type* type) { return !type->isAggregateType() && followsHostConvention(*type); };
  return agrees(function.getReturnType()) && all_of(function.args(), [&](const Argument& parameter) {
           return agrees(parameter.getType()) && !parameter.hasByValAttr() && !parameter.hasStructRetAttr();
         });
}

// Moves the description of `from` to `to`, with a new location. The compile unit lists the same node, so it is changed
// in place.
void describeAgain(GlobalVariable& from, GlobalVariable& to, function_ref<DIExpression*(DIExpression*)> relocate) {
  SmallVector<DIGlobalVariableExpression*> descriptions;
  from.getDebugInfo(descriptions);
  from.eraseMetadata(LLVMContext::MD_dbg);
  for (DIGlobalVariableExpression* description : descriptions) {
    description->replaceOperandWith(1, relocate(description->getExpression()));
    to.addDebugInfo(description);
  }
}

}  // namespace

Function& hideKernelStubs(Function& kernel) {
  Module& module = *kernel.getParent();
  for (Function& function : module) {
    if (&function == &kernel || function.getCallingConv() == CallingConv::SPIR_KERNEL) stripDebugInfo(function);
    // gdb does not demangle names in OpenCL C, so even overloads go by their plain names.
    if (DISubprogram* description = function.getSubprogram(); description && description->isDistinct())
      description->replaceLinkageName(nullptr);
  }
  // A stub's last call is to its body.
  return *cast<CallInst>(kernel.back().getTerminator()->getPrevNode())->getCalledFunction();
}

void keepConstants(Function& entry) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  for (GlobalVariable& variable : entry.getParent()->globals())
    if (variable.getAddressSpace() != kLocalSpace && variable.hasMetadata(LLVMContext::MD_dbg))
      builder.CreateCall(Intrinsic::getOrInsertDeclaration(entry.getParent(), Intrinsic::fake_use), &variable);
}

void adaptDebugInfo(Module& module) {
  for (GlobalVariable& variable : module.globals()) describeAgain(variable, variable, withoutAddressSpace);
  for (Function& function : module) {
    if (function.isDeclaration()) function.setSubprogram(nullptr);
    if (DISubprogram* description = function.getSubprogram(); description && !debuggerCanCall(function))
      description->replaceType(MDNode::replaceWithPermanent(description->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
    for (Instruction& instruction : instructions(function))
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
        record.setExpression(withoutAddressSpace(record.getExpression()));
  }
}

void callWithoutStubs(Module& module) {
  module.setRtLibUseGOT();
  for (Function& function : module)
    if (function.isDeclaration() && !function.isIntrinsic()) function.addFnAttr(Attribute::NonLazyBind);
}

void describeImported(GlobalVariable& variable, GlobalVariable& imported) {
  if (!variable.hasMetadata(LLVMContext::MD_dbg)) return;
  auto* pointer = new GlobalVariable(*variable.getParent(), imported.getType(), /*isConstant=*/false,
                                     GlobalValue::InternalLinkage, &imported, variable.getName() + ".address",
                                     &variable, GlobalValue::NotThreadLocal, kPrivateSpace);
  describeAgain(variable, *pointer,
                [](DIExpression* location) { return DIExpression::prepend(location, DIExpression::DerefBefore); });
}

void pointToLocalVariables(Function& entry) {
  Module& module = *entry.getParent();
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == kLocalSpace) variables.push_back(&variable);
  convertUsersOfConstantsToInstructions(variables);

  for (Constant* constant : variables) {
    auto& variable = *cast<GlobalVariable>(constant);
    auto* pointer = new GlobalVariable(module, variable.getType(), /*isConstant=*/false, GlobalValue::InternalLinkage,
                                       Constant::getNullValue(variable.getType()), variable.getName() + ".address",
                                       nullptr, GlobalValue::NotThreadLocal, kPrivateSpace);
    describeAgain(variable, *pointer,
                  [](DIExpression* location) { return DIExpression::prepend(location, DIExpression::DerefBefore); });
    for (Use& use : make_early_inc_range(variable.uses())) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      if (!user || user->getFunction() == &entry) continue;
      BasicBlock& top = user->getFunction()->getEntryBlock();
      use.set(IRBuilder<>(&top, top.begin()).CreateLoad(variable.getType(), pointer));
    }
    IRBuilder<>(&entry.getEntryBlock(), entry.getEntryBlock().begin()).CreateStore(&variable, pointer);
  }
}

}  // namespace weft::compiler
