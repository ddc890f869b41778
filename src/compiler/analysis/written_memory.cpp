#include "compiler/analysis/written_memory.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/address_spaces.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Each query compares with every object. With more, all memory counts as written.
constexpr size_t kMaxObjects = 128;

const Value* objectOf(const Value& pointer) { return getUnderlyingObject(&pointer, /*MaxLookup=*/0); }

bool mayBeGlobal(const Value& pointer) {
  return is_contained({kGlobalSpace, kGenericSpace}, pointer.getType()->getPointerAddressSpace());
}

}  // namespace

const Value* accessedPointer(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return instruction.getOperand(0);
  return getLoadStorePointerOperand(&instruction);
}

const Value* readPointer(const Instruction& instruction) {
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) return copy->getRawSource();
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? accessedPointer(instruction) : nullptr;
}

WrittenMemory::WrittenMemory(const Function& function, AAResults& aliasing) : aliasing_(aliasing) {
  hostMayWrite_ =
      function.hasFnAttribute(kSharesWithHost) && any_of(instructions(function), [](const Instruction& access) {
        return (access.isAtomic() || access.isVolatile()) && accessedPointer(access) &&
               mayBeGlobal(*accessedPointer(access));
      });
  for (const Instruction& instruction : instructions(function)) {
    if (isa<LoadInst>(instruction) || !instruction.mayWriteToMemory()) continue;
    const auto addShared = [&](const Value* pointer) {
      if (pointer->getType()->isPointerTy() && pointer->getType()->getPointerAddressSpace() != kPrivateSpace)
        add(*pointer);
    };
    if (const Value* pointer = accessedPointer(instruction))
      addShared(pointer);
    else if (const auto* call = dyn_cast<CallBase>(&instruction))
      for_each(call->args(), addShared);
  }
}

bool WrittenMemory::add(const Value& pointer) {
  return objects_.size() <= kMaxObjects && objects_.insert(objectOf(pointer));
}

bool WrittenMemory::mayInclude(const Value& pointer) const {
  if (hostMayWrite_ && mayBeGlobal(pointer)) return true;
  const MemoryLocation wanted = MemoryLocation::getBeforeOrAfter(objectOf(pointer));
  return objects_.size() > kMaxObjects || any_of(objects_, [&](const Value* object) {
           return !aliasing_.isNoAlias(wanted, MemoryLocation::getBeforeOrAfter(object));
         });
}

void markUnchangingLoads(Function& function, AAResults& aliasing) {
  const WrittenMemory written(function, aliasing);
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() && is_contained({kGlobalSpace, kConstantSpace}, load->getPointerAddressSpace()) &&
        !written.mayInclude(*load->getPointerOperand()))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
  }
}

}  // namespace weft::compiler
