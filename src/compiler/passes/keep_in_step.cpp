#include "compiler/passes/keep_in_step.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/shared_accesses.hpp"

namespace weft::compiler {

using namespace llvm;

void keepInStep(Module& module, Stepping stepping) {
  const auto isShared = [&](const SharedAccess& access) {
    return access.space() == kGenericSpace || (access.space() == kLocalSpace ? stepping.inLocal : stepping.inGlobal);
  };
  FunctionCallee meet = module.getOrInsertFunction(kMeetSymbol, Type::getVoidTy(module.getContext()));
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (any_of(sharedAccessesOf(instruction), isShared)) IRBuilder<>(&instruction).CreateCall(meet)->setConvergent();
}

}  // namespace weft::compiler
