#include "compiler/analysis/shared_accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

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
    const bool addsNothing = (name.contains("_add") || name.contains("_or")) &&
                             PatternMatch::match(instruction.getOperand(1), PatternMatch::m_Zero());
    accesses.push_back({.pointer = instruction.getOperand(0),
                        .reads = !instruction.use_empty(),
                        .writes = !name.starts_with("atomic_load") && !addsNothing,
                        .isAtomic = true});
  } else if (is_contained({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}, name)) {
    accesses.push_back({.pointer = instruction.getOperand(name == "remquo" ? 2 : 1), .writes = true});
  }
  erase_if(accesses, [](const SharedAccess& access) {
    return access.space() == kPrivateSpace || access.space() == kConstantSpace;
  });
  return accesses;
}

bool mayShareObject(const SharedAccess& one, const SharedAccess& other) {
  if (one.space() != other.space() && one.space() != kGenericSpace && other.space() != kGenericSpace) return false;
  const auto objectsOf = [](const SharedAccess& access) {
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(access.pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
    return objects;
  };
  const bool isGlobal = one.space() == kGlobalSpace || other.space() == kGlobalSpace;
  const SmallVector<const Value*, 2> others = objectsOf(other);
  return any_of(objectsOf(one), [&](const Value* a) {
    return any_of(others, [&](const Value* b) {
      return a == b || (!isGlobal && (!isa<GlobalVariable>(a) || !isa<GlobalVariable>(b)));
    });
  });
}

}  // namespace weft::compiler
