#include "compiler/passes/plain_code.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_info.hpp"
#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxBlockInstructions = 128;

bool needsEntry(const Function& function) {
  if (function.isDeclaration())
    return builtinOf(function).has(BuiltinInfo::kNeedsEntry) || function.getName().starts_with("weft.");
  // An over-aligned variable must move off the stack, which is possible only in the entry function.
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    return variable && variable->getAlign() > kMaxAlignment;
  });
}

}  // namespace

void keepCallsWherePossible(Module& module) {
  SetVector<const Value*> bound;
  for (const Function& function : module)
    if (needsEntry(function)) bound.insert(&function);
  for (const GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == kLocalSpace) bound.insert(&variable);
  for (size_t next = 0; next < bound.size(); ++next) {
    for (const User* user : bound[next]->users()) {
      const auto* instruction = dyn_cast<Instruction>(user);
      bound.insert(instruction ? instruction->getFunction() : user);
    }
  }
  for (Function& function : module) {
    if (!function.hasLocalLinkage() || bound.contains(&function)) continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
  }
}

void shortenBlocks(Function& function) {
  SmallVector<Instruction*> starts;
  for (BasicBlock& block : function) {
    unsigned length = 0;
    for (Instruction& instruction : reverse(block)) {
      if (isa<PHINode, AllocaInst>(instruction)) break;
      if (++length % kMaxBlockInstructions == 0) starts.push_back(&instruction);
    }
  }
  for (Instruction* start : starts) start->getParent()->splitBasicBlock(start);
}

}  // namespace weft::compiler
