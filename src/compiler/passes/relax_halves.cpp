#include "compiler/passes/relax_halves.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {

using namespace llvm;

void relaxHalves(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getType()->getScalarType()->isHalfTy() || !call->hasAllowReassoc() ||
        builtinOf(*call).id != Builtin::MultiplyAdd)
      continue;
    const SmallVector<Value*, 3> operands(call->args());
    call->replaceAllUsesWith(IRBuilder<>(call).CreateIntrinsic(call->getType(), Intrinsic::fmuladd, operands, call));
    call->eraseFromParent();
  }
}

}  // namespace weft::compiler
