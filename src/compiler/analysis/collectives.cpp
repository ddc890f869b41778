#include "compiler/analysis/collectives.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

Collective collectiveOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call ? call->getCalledFunction() : dyn_cast<Function>(&value);
  if (!callee || callee->isIntrinsic()) return Collective::None;
  StringRef name = callee->getName();
  if (!name.consume_front("weft.subgroup.")) return Collective::None;
  return StringSwitch<Collective>(name.split('.').first)
      .Case("meet", Collective::Meet)
      .Case("ballot", Collective::Ballot)
      .Case("shuffle", Collective::Shuffle)
      .Case("reduce", Collective::Reduce)
      .Case("scan", Collective::Scan)
      .Default(Collective::None);
}

SmallVector<CallInst*> findCollectives(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (isCollective(instruction)) calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

}  // namespace weft::compiler
