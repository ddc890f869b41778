#include "compiler/instrument/pointer_escapes.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "abi/address_spaces.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxArithmeticDepth = 8;

bool dependsOnAddress(const Value* number) {
  SmallSetVector<const Value*, 8> sources;
  sources.insert(number);
  for (size_t next = 0; next < sources.size(); ++next) {
    const auto* source = dyn_cast<Instruction>(sources[next]);
    if (isa<PtrToIntOperator>(sources[next])) return true;
    if (source && !isa<LoadInst>(source)) sources.insert_range(source->operand_values());
  }
  return false;
}

// Whether the type holds a pointer. Adds the size of each struct and array within it that holds one.
bool findPointers(Type* type, const DataLayout& layout, DenseSet<uint64_t>& sizes) {
  bool found = type->isPointerTy();
  for (Type* part : type->subtypes()) found |= findPointers(part, layout, sizes);
  if (found && type->isAggregateType()) sizes.insert(layout.getTypeAllocSize(type));
  return found;
}

}  // namespace

bool becomesNumber(const Value& start) {
  SmallSetVector<const Value*, 8> pointers;
  pointers.insert(&start);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (const Use& use : pointers[next]->uses()) {
      const User* user = use.getUser();
      if (isa<PtrToIntInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 0)) return true;
      if (user->getType()->isPointerTy() && !isa<LoadInst>(user)) pointers.insert(user);
    }
  return false;
}

bool mayCopyPointersOut(const Function& entry) {
  const DataLayout& layout = entry.getDataLayout();
  DenseSet<uint64_t> sizes;
  for (const GlobalVariable& variable : entry.getParent()->globals())
    findPointers(variable.getValueType(), layout, sizes);
  for (const Instruction& instruction : instructions(entry))
    if (const auto* slot = dyn_cast<AllocaInst>(&instruction)) findPointers(slot->getAllocatedType(), layout, sizes);
  return any_of(instructions(entry), [&](const Instruction& instruction) {
    const auto* copy = dyn_cast<MemTransferInst>(&instruction);
    const auto* bytes = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    return bytes && copy->getDestAddressSpace() == kGlobalSpace && copy->getSourceAddressSpace() != kGlobalSpace &&
           sizes.contains(bytes->getZExtValue());
  });
}

PtrToIntInst* pointerWithin(Value* number, unsigned depth) {
  if (auto* cast = dyn_cast<PtrToIntInst>(number)) return cast->getType()->isIntegerTy(64) ? cast : nullptr;
  auto* operation = dyn_cast<BinaryOperator>(number);
  if (!operation || depth == kMaxArithmeticDepth) return nullptr;
  const auto onlyIn = [&](unsigned side) {
    PtrToIntInst* found = pointerWithin(operation->getOperand(side), depth + 1);
    return found && !dependsOnAddress(operation->getOperand(1 - side)) ? found : nullptr;
  };
  const auto* mask = dyn_cast<ConstantInt>(operation->getOperand(1));
  PtrToIntInst* left = onlyIn(0);
  switch (operation->getOpcode()) {
    case Instruction::Add: return left ? left : onlyIn(1);
    case Instruction::Sub: return left;
    case Instruction::And: return mask && mask->isNegative() ? left : nullptr;
    default: return nullptr;
  }
}

}  // namespace weft::compiler
