#include "compiler/passes/keep_in_step.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/shared_accesses.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Splits a copy within shared memory in two, so that the whole warp has read before any of it writes.
void copyThroughPrivateMemory(MemTransferInst& copy) {
  const auto* bytes = dyn_cast<ConstantInt>(copy.getLength());
  if (!bytes || sharedAccessesOf(copy).size() != 2) return;
  IRBuilder<> builder(&*copy.getFunction()->getEntryBlock().begin());
  AllocaInst* held = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes->getZExtValue()));
  held->setAlignment(copy.getSourceAlign().valueOrOne());
  builder.SetInsertPoint(&copy);
  builder.CreateMemCpy(held, held->getAlign(), copy.getRawSource(), copy.getSourceAlign(), copy.getLength());
  builder.CreateMemCpy(copy.getRawDest(), copy.getDestAlign(), held, held->getAlign(), copy.getLength());
  copy.eraseFromParent();
}

}  // namespace

void keepInStep(Module& module, Stepping stepping) {
  const auto isShared = [&](const SharedAccess& access) {
    return access.space() == kGenericSpace || (access.space() == kLocalSpace ? stepping.inLocal : stepping.inGlobal);
  };
  FunctionCallee meet = module.getOrInsertFunction(kMeetSymbol, Type::getVoidTy(module.getContext()));
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copyThroughPrivateMemory(*copy);
    for (Instruction& instruction : instructions(function))
      if (any_of(sharedAccessesOf(instruction), isShared)) IRBuilder<>(&instruction).CreateCall(meet)->setConvergent();
  }
}

}  // namespace weft::compiler
