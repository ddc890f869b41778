#include "compiler/instrument/generic_accesses.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

using Spaces = SmallSetVector<unsigned, 3>;

Use* genericAddressOf(Instruction& access) {
  const auto ifGeneric = [&](unsigned operand) {
    Use& address = access.getOperandUse(operand);
    return address->getType()->getPointerAddressSpace() == kGenericSpace ? &address : nullptr;
  };
  if (isa<StoreInst>(access)) return ifGeneric(1);
  if (isa<MemTransferInst>(access) && ifGeneric(1)) return ifGeneric(1);
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(access) ? ifGeneric(0) : nullptr;
}

Spaces possibleSpaces(Value* pointer) {
  Spaces spaces;
  SmallSetVector<Value*, 8> seen;
  seen.insert(pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    auto* value = dyn_cast<User>(seen[next]);
    if (!value || isa<ConstantData>(value) || noteOf(*value) == IrNote::Unset) continue;
    if (const auto* cast = dyn_cast<AddrSpaceCastOperator>(value))
      spaces.insert(cast->getSrcAddressSpace());
    else if (isa<PHINode, SelectInst>(value))
      seen.insert_range(drop_begin(value->operand_values(), isa<SelectInst>(value) ? 1 : 0));
    else if (isa<GEPOperator, FreezeInst>(value) || noteOf(*value) != IrNote::None)
      seen.insert(value->getOperand(0));
    else
      spaces.insert_range(std::array<unsigned, 3>{kGlobalSpace, kLocalSpace, kPrivateSpace});
  }
  if (spaces.empty()) spaces.insert(kGlobalSpace);
  return spaces;
}

void castAddress(Instruction& access, unsigned operand, unsigned space) {
  Type* named = PointerType::get(access.getContext(), space);
  access.setOperand(operand, new AddrSpaceCastInst(access.getOperand(operand), named, "", access.getIterator()));
  auto* block = dyn_cast<MemIntrinsic>(&access);
  if (!block) return;
  SmallVector<Type*> overload{block->getRawDest()->getType(), block->getLength()->getType()};
  if (isa<MemTransferInst>(block)) overload.insert(overload.begin() + 1, block->getArgOperand(1)->getType());
  block->setCalledFunction(Intrinsic::getOrInsertDeclaration(access.getModule(), block->getIntrinsicID(), overload));
}

// Returns a copy of the access that runs in its place if the address is in `space`.
Instruction& splitOff(Instruction& access, Value* address, unsigned space) {
  IRBuilder<> builder(&access);
  const FunctionCallee spaceOf =
      access.getModule()->getOrInsertFunction(kSpaceOfSymbol, builder.getInt32Ty(), address->getType());
  Instruction* inSpace = nullptr;
  Instruction* elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(builder.CreateCall(spaceOf, address), builder.getInt32(space)),
                                access.getIterator(), &inSpace, &elsewhere);
  Instruction* copy = access.clone();
  copy->insertBefore(inSpace->getIterator());
  if (!access.use_empty()) {
    PHINode* result = PHINode::Create(access.getType(), 2, "", access.getIterator());
    access.replaceAllUsesWith(result);
    result->addIncoming(copy, inSpace->getParent());
    result->addIncoming(&access, elsewhere->getParent());
  }
  access.moveBefore(elsewhere->getIterator());
  return *copy;
}

}  // namespace

void nameSpacesOfAccesses(Function& entry) {
  SmallVector<Instruction*> pending(make_pointer_range(instructions(entry)));
  while (!pending.empty()) {
    Instruction& access = *pending.pop_back_val();
    const Use* address = genericAddressOf(access);
    if (!address) continue;
    const Spaces spaces = possibleSpaces(*address);
    for (const unsigned space : reverse(spaces)) {
      Instruction& named = space == spaces.front() ? access : splitOff(access, *address, space);
      castAddress(named, address->getOperandNo(), space);
      pending.push_back(&named);
    }
  }
}

}  // namespace weft::compiler
