#include "compiler/passes/generic_pointers.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"

namespace weft::compiler {

using namespace llvm;

bool hasGenericPointers(const Function& function) {
  const auto isGeneric = [](const Value* value) {
    return value->getType()->isPtrOrPtrVectorTy() && value->getType()->getPointerAddressSpace() == kGenericSpace;
  };
  return any_of(instructions(function),
                [&](const Instruction& instruction) { return any_of(instruction.operand_values(), isGeneric); });
}

void resolveGenericPointers(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const bool asksForSpace = call && call->getCalledOperand()->getName() == kSpaceOfSymbol;
    if (!asksForSpace && !isa<LoadInst, StoreInst>(instruction)) continue;
    Use& pointer = instruction.getOperandUse(isa<StoreInst>(instruction) ? StoreInst::getPointerOperandIndex() : 0);
    auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer);
    if (!cast || cast->getDestAddressSpace() != kGenericSpace) continue;
    if (asksForSpace) {
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), cast->getSrcAddressSpace()));
      instruction.eraseFromParent();
    } else {
      pointer = cast->getPointerOperand();
    }
  }
}

}  // namespace weft::compiler
