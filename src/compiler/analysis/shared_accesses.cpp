#include "compiler/analysis/shared_accesses.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {

using namespace llvm;

unsigned SharedAccess::space() const { return pointer->getType()->getPointerAddressSpace(); }

SmallVector<SharedAccess, 2> sharedAccessesOf(Instruction& instruction) {
  SmallVector<SharedAccess, 2> accesses;
  const StringRef name = builtinName(instruction);
  if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
    accesses.push_back(
        {.pointer = pointer, .reads = isa<LoadInst>(instruction), .writes = isa<StoreInst>(instruction)});
  } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    accesses.push_back({.pointer = block->getRawDest(), .writes = true});
    if (auto* copy = dyn_cast<MemTransferInst>(block))
      accesses.push_back({.pointer = copy->getRawSource(), .reads = true});
  } else if (name.starts_with("vload")) {
    accesses.push_back({.pointer = instruction.getOperand(1), .index = instruction.getOperand(0), .reads = true});
  } else if (name.starts_with("vstore")) {
    accesses.push_back({.pointer = instruction.getOperand(2), .index = instruction.getOperand(1), .writes = true});
  } else if (builtinOf(instruction).id == Builtin::Atomic) {
    accesses.push_back({.pointer = instruction.getOperand(0),
                        .reads = !instruction.use_empty(),
                        .writes = !name.starts_with("atomic_load"),
                        .isAtomic = true});
  }
  erase_if(accesses, [](const SharedAccess& access) {
    return access.space() == kPrivateSpace || access.space() == kConstantSpace;
  });
  return accesses;
}

}  // namespace weft::compiler
