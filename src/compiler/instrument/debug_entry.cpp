#include "compiler/instrument/debug_entry.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/builtins.hpp"
#include "abi/debug_abi.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/waiting_loops.hpp"
#include "compiler/instrument/debug_info.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

DebugLoc closingBraceOf(const Function& function) {
  for (const BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator())) return block.getTerminator()->getDebugLoc();
  return {};
}

CallInst& lastCallOf(Function& entry) { return *cast<CallInst>(entry.back().getTerminator()->getPrevNode()); }

// Copies every function that has debug information, without it. Returns the copy of the entry.
Function& copyUnwatched(Function& entry) {
  SmallVector<Function*> described;
  for (Function& function : *entry.getParent())
    if (function.getSubprogram()) described.push_back(&function);
  DenseMap<Value*, Function*> copies;
  for (Function* function : described) {
    ValueToValueMapTy values;
    Function* copy = copies[function] = CloneFunction(function, values);
    copy->setName(function->getName() + ".unwatched");
    stripDebugInfo(*copy);
  }
  for (Function* function : described)
    for (Instruction& instruction : instructions(copies[function]))
      if (auto* call = dyn_cast<CallBase>(&instruction); call && copies.contains(call->getCalledOperand()))
        call->setCalledOperand(copies[call->getCalledOperand()]);
  return *copies[&entry];
}

uint64_t privateBytesOf(const Module& module) {
  uint64_t bytes = 0;
  for (const Function& function : module)
    for (const Instruction& instruction : instructions(function))
      if (const auto* slot = dyn_cast<AllocaInst>(&instruction))
        bytes += *slot->getAllocationSize(module.getDataLayout()) + slot->getAlign().value();
  return bytes;
}

}  // namespace

DISubprogram* prepareDebugEntry(Function& entry) {
  adaptDebugInfo(*entry.getParent());
  const Function& body = hideKernelStubs(*lastCallOf(entry).getCalledFunction());
  entry.back().back().setDebugLoc(closingBraceOf(body));
  keepConstants(entry);
  return body.getSubprogram();
}

void inlineKernelBody(Function& entry) {
  InlineFunctionInfo stub;
  InlineFunction(lastCallOf(entry), stub, false, nullptr, false);
  InlineFunctionInfo body;
  InlineFunction(
      **find_if(stub.InlinedCallSites, [](CallBase* call) { return call->getCalledFunction()->getSubprogram(); }), body,
      false, nullptr, false);
  removeUnreachedGlobals(entry);
}

void keepFunctionsApart(Module& module, bool hasCollectives) {
  // Sub-groups are emulated within one function, which must have all the places where a work-item may stop.
  SetVector<const Function*> inlined;
  for (const Function& function : module)
    if (hasCollectives && (isCollective(function) || function.getName() == kSubGroupLaneSymbol ||
                           builtinOf(function).id == Builtin::Barrier))
      inlined.insert(&function);
  for (size_t next = 0; next < inlined.size(); ++next)
    for (const User* user : inlined[next]->users())
      if (const auto* call = dyn_cast<CallInst>(user); call && call->getFunction()->hasLocalLinkage())
        inlined.insert(call->getFunction());
  for (Function& function : module) {
    if (function.isDeclaration() || inlined.contains(&function)) continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr("frame-pointer", "all");
    if (function.getSubprogram()) function.addFnAttr(Attribute::OptimizeNone);
  }
}

void announcePolls(Module& module) {
  for (Function& function : module)
    for (Instruction& access : instructions(function))
      if (mayPoll(access) && access.mayReadFromMemory())
        IRBuilder<>(&access).CreateCall(module.getOrInsertFunction(kPollSymbol, Type::getVoidTy(module.getContext())));
}

void addBoxEntry(Function& item, const KernelInfo& kernel, bool anyItemMayStop) {
  Module& module = *item.getParent();
  const uint64_t privateBytes = privateBytesOf(module);
  const bool hasBarriers = module.getFunction(symbolOf(Builtin::Barrier)) || module.getFunction(kYieldSymbol) ||
                           module.getFunction(kPollSymbol);
  item.setName(kWatchedSymbol);
  item.setLinkage(GlobalValue::InternalLinkage);
  Function* unwatched = anyItemMayStop ? &item : &copyUnwatched(item);
  Function* entry = Function::Create(item.getFunctionType(), Function::ExternalLinkage, kEntrySymbol, module);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "entry", entry));
  Constant* fields = ConstantStruct::getAnon({&item, unwatched, builder.CreateGlobalString(kernel.name),
                                              builder.getInt64(privateBytes), builder.getInt64(hasBarriers)});
  auto* description =
      new GlobalVariable(module, fields->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage, fields);
  const FunctionCallee runBox =
      module.getOrInsertFunction(kRunBoxSymbol, builder.getVoidTy(), entry->getArg(0)->getType(),
                                 entry->getArg(1)->getType(), description->getType());
  // A tail call, as the runtime may throw, and no unwinder knows this code.
  builder.CreateCall(runBox, {entry->getArg(0), entry->getArg(1), description})->setTailCall();
  builder.CreateRetVoid();
}

}  // namespace weft::compiler
