#include "devices/cpu/passes/plain_code.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "core/kernel_info.hpp"
#include "devices/cpu/common/address_spaces.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

constexpr unsigned kMaxBlockInstructions = 128;

bool needsEntry(const Function& function) {
  const StringRef name = function.getName();
  if (function.isDeclaration())
    return !function.isIntrinsic() && !name.starts_with("__weft_") && name != "__translate_sampler_initializer";
  // The stack is not the place for these.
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

}  // namespace weft::cpu
