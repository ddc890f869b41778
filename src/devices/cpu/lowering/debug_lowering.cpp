#include "devices/cpu/lowering/debug_lowering.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "devices/cpu/check/passes/instrument.hpp"
#include "devices/cpu/debug/debug_abi.hpp"
#include "devices/cpu/debug/debug_info.hpp"
#include "devices/cpu/passes/builtin_library.hpp"
#include "devices/cpu/passes/define_values.hpp"
#include "devices/cpu/passes/entry_function.hpp"
#include "devices/cpu/passes/guard_division.hpp"
#include "devices/cpu/passes/inline_calls.hpp"
#include "devices/cpu/passes/lower_printf.hpp"
#include "devices/cpu/passes/markers.hpp"
#include "devices/cpu/passes/opaque_handles.hpp"
#include "devices/cpu/passes/place_memory.hpp"
#include "devices/cpu/passes/waiting_loops.hpp"
#include "devices/cpu/passes/work_item_functions.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

DebugLoc closingBraceOf(const Function& function) {
  for (const BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator())) return block.getTerminator()->getDebugLoc();
  return {};
}

void inlineOnce(Function& caller, Function& callee) {
  const auto call = find_if(callee.users(), [&](User* user) { return cast<CallBase>(user)->getFunction() == &caller; });
  InlineFunctionInfo info;
  InlineFunction(*cast<CallBase>(*call), info, false, nullptr, false);
}

// Built-ins stay out of line, optimised and without debug information, so gdb steps over them.
void keepFunctionsApart(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr("frame-pointer", "all");
    if (function.getSubprogram()) function.addFnAttr(Attribute::OptimizeNone);
  }
}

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

// The new entry hands its box, and a DebugKernel, to the runtime.
void addBoxEntry(Function& item, const KernelInfo& kernel, const VariantKey& key) {
  Module& module = *item.getParent();
  const uint64_t privateBytes = privateBytesOf(module);
  const bool hasBarriers = module.getFunction(kBarrierSymbol) != nullptr;
  item.setName(kWatchedSymbol);
  item.setLinkage(GlobalValue::InternalLinkage);
  // A finding may stop any work-item.
  Function* unwatched = key.checks ? &item : &copyUnwatched(item);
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

}  // namespace

Expected<LoweredKernel> lowerForDebugger(Module& module, const KernelInfo& kernel, const VariantKey& key,
                                         TargetMachine& target) {
  LoweredKernel result{.narrowReason = "it is compiled for the debugger"};
  BoundFacts facts;
  facts.hasFma = target.getMCSubtargetInfo()->checkFeatures("+fma");
  facts.hasF16c = target.getMCSubtargetInfo()->checkFeatures("+f16c");
  lowerOpaqueHandles(module);
  adaptDebugInfo(module);

  // The kernel's body is inlined, and the entry takes its description: so the entry is the kernel in a backtrace.
  Function& stub = *module.getFunction(kernel.name);
  Function& body = hideKernelStubs(stub);
  DISubprogram* description = body.getSubprogram();
  Function& entry = createEntry(stub, kernel);
  entry.back().back().setDebugLoc(closingBraceOf(body));
  keepConstants(entry);
  isolateEntry(entry, target);
  if (key.checks) {
    if (Error error = instrument(entry, kernel, key, facts, /*keepVariables=*/true).moveInto(result.checkTables))
      return error;
  } else {
    inlineOnce(entry, stub);
    inlineOnce(entry, body);
    removeUnreachedGlobals(entry);
  }
  entry.setSubprogram(description);

  lowerPrintf(module);
  for_each(module, defineValues);
  for_each(module, guardDivision);
  if (Error error = linkBuiltins(module)) return error;
  isolateEntry(entry, target);
  keepFunctionsApart(module);
  if (Error error = inlineCalls(entry, facts)) return error;
  for (Function& function : module) {
    resolveForOneLane(function);
    replaceByOperand(function, Marker::Pin);
  }
  for_each(module, forgetVectorAlignment);
  pointToLocalVariables(entry);
  if (Error error = placeLocalVariables(entry, kernel.localBytes).moveInto(result.localAlignment)) return error;
  result.waits = mayWait(module);
  addBoxEntry(entry, kernel, key);

  std::string problems;
  raw_string_ostream out(problems);
  if (verifyModule(module, &out)) return createStringError("Weft's compiler made invalid IR: " + problems);
  return result;
}

}  // namespace weft::cpu
