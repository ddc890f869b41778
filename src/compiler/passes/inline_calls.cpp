#include "compiler/passes/inline_calls.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/address_spaces.hpp"
#include "abi/builtins.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kSamplerLiteralWords = 16;

GlobalVariable* samplerLiteral(Module& module, ConstantInt& bits) {
  const std::string name = "weft.sampler." + std::to_string(bits.getZExtValue());
  if (GlobalVariable* known = module.getNamedGlobal(name)) return known;
  std::array<uint32_t, kSamplerLiteralWords> words{static_cast<uint32_t>(bits.getZExtValue())};
  Constant* descriptor = ConstantDataArray::get(module.getContext(), words);
  return new GlobalVariable(module, descriptor->getType(), /*isConstant=*/true, GlobalValue::InternalLinkage,
                            descriptor, name, nullptr, GlobalValue::NotThreadLocal, kConstantSpace);
}

Value* boundWord(CallInst& call, const BoundFacts& facts) {
  IRBuilder<> builder(&call);
  Value* descriptor = call.getArgOperand(0);
  APInt offset(64, 0);
  Value* base = descriptor->stripAndAccumulateConstantOffsets(call.getDataLayout(), offset, true);
  if (auto* literal = dyn_cast<GlobalVariable>(base)) return literal->getInitializer()->getAggregateElement(0U);
  if (isa<Argument>(base) && call.getFunction()->hasExternalLinkage())
    if (const auto word = facts.wordAtSlot.find(offset.getZExtValue()); word != facts.wordAtSlot.end())
      return builder.getInt32(word->second);
  return builder.CreateLoad(builder.getInt32Ty(), descriptor);
}

// Returns whether it replaced any call.
bool replaceCalls(Function& caller, StringRef symbol, function_ref<Value*(CallInst&)> replacement) {
  Function* callee = caller.getParent()->getFunction(symbol);
  if (!callee) return false;
  SmallVector<WeakVH> calls;
  for (User* user : callee->users())
    if (cast<CallInst>(user)->getFunction() == &caller) calls.emplace_back(user);
  for (WeakVH& handle : calls) {
    if (!handle) continue;
    auto* call = cast<CallInst>(handle);
    replaceAndRecursivelySimplify(call, replacement(*call));
    if (handle) call->eraseFromParent();
  }
  return !calls.empty();
}

void bindFacts(Function& function, const BoundFacts& facts) {
  LLVMContext& context = function.getContext();
  replaceCalls(function, symbolOf(Builtin::SamplerLiteral), [&](CallInst& call) {
    return samplerLiteral(*function.getParent(), *cast<ConstantInt>(call.getArgOperand(0)));
  });
  replaceCalls(function, "__weft_all", [](CallInst& call) -> Value* {
    IRBuilder<> builder(&call);
    Value* condition = call.getArgOperand(0);
    return isa<Constant>(condition) ? condition : createMarker(builder, Marker::All, condition);
  });
  replaceCalls(function, "__weft_pin", [](CallInst& call) {
    IRBuilder<> builder(&call);
    return createMarker(builder, Marker::Pin, call.getArgOperand(0));
  });
  bool folded = replaceCalls(function, "__weft_bound_word", [&](CallInst& call) { return boundWord(call, facts); });
  folded |=
      replaceCalls(function, "__weft_has_fma", [&](auto&) { return ConstantInt::getBool(context, facts.hasFma); });
  folded |= replaceCalls(function, "__weft_sub_group_size",
                         [&](CallInst& call) { return ConstantInt::get(call.getType(), facts.subGroupSize); });
  if (folded) removeUnreachableBlocks(function);
}

SmallVector<CallInst*> callsToInline(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (Function* callee = call->getCalledFunction())
        if (!callee->isDeclaration() && !callee->hasFnAttribute(Attribute::NoInline)) calls.push_back(call);
  return calls;
}

Error flatten(Function& function, const BoundFacts& facts, size_t maxInstructions) {
  for (;;) {
    bindFacts(function, facts);
    const SmallVector<CallInst*> calls = callsToInline(function);
    if (calls.empty()) return Error::success();

    // Inlining prunes a callee, so this estimate is too high. It only decides when to count the instructions again.
    size_t added = maxInstructions;
    // Last to first, so that splitting a block at a call moves only what lies before the next call.
    for (CallInst* call : reverse(calls)) {
      if (added > maxInstructions / 2) {
        if (function.getInstructionCount() > maxInstructions)
          return make_error<TooLarge>("it has more than " + Twine(maxInstructions) + " instructions once inlined");
        added = 0;
      }
      Function& callee = *call->getCalledFunction();
      added += callee.getInstructionCount();
      InlineFunctionInfo info;
      if (const InlineResult result = InlineFunction(*call, info, false, nullptr, false); !result.isSuccess())
        return createStringError("cannot inline " + callee.getName() + ": " + result.getFailureReason());
    }
  }
}

}  // namespace

Error inlineCalls(Function& entry, const BoundFacts& facts, size_t maxInstructions) {
  if (Error error = flatten(entry, facts, maxInstructions)) return error;
  removeUnreachedGlobals(entry);
  for (Function& function : *entry.getParent())
    if (!function.isDeclaration() && function.hasFnAttribute(Attribute::NoInline))
      if (Error error = flatten(function, facts, maxInstructions)) return error;
  return Error::success();
}

}  // namespace weft::compiler
