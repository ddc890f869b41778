#include "compiler/vectorizer/private_layout.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

#include "abi/memory_slack.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/block_moves.hpp"
#include "compiler/vectorizer/interleave.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kWordBytes = 4;
constexpr uint64_t kOverrunBytes = 16;

// The loads and stores of an array, or nothing if its address goes anywhere else.
std::optional<SmallVector<Instruction*>> findAccesses(AllocaInst& array) {
  SmallVector<Instruction*> accesses;
  SetVector<Value*> pointers;
  pointers.insert(&array);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const bool isAddress = isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
      if (isAddress && canInterleave(*user))
        accesses.push_back(user);
      else if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
        pointers.insert(user);
      else if (!isa<ICmpInst>(user))
        return std::nullopt;
    }
  for (Value* pointer : pointers)
    if (isa<PHINode, SelectInst>(pointer))
      for (Value* source : cast<User>(pointer)->operands())
        if (source->getType()->isPointerTy() && !pointers.contains(source) && !isa<ConstantData>(source))
          return std::nullopt;
  return accesses;
}

void layOut(AllocaInst& array, unsigned width) {
  IRBuilder<> builder(array.getNextNode());
  const uint64_t bytes = alignTo(*array.getAllocationSize(array.getDataLayout()), std::max(array.getAlign(), Align(8)));
  const std::optional<SmallVector<Instruction*>> accesses = findAccesses(array);
  // A store to part of each word rewrites whole words from that part on, and so reaches a little past the end. Where
  // the lanes' copies lie whole, a vector also reaches as far as the indices of its inactive lanes.
  const uint64_t before = accesses ? 0 : alignTo(kMemorySlack, array.getAlign());
  const uint64_t after = accesses ? kOverrunBytes : kMemorySlack;
  array.setAllocatedType(ArrayType::get(builder.getInt8Ty(), before + bytes * width + after));
  array.setOperand(0, builder.getInt32(1));
  array.setAlignment(std::max(array.getAlign(), Align(kWordBytes * width)));
  Value* lane = builder.CreateZExt(createMarker(builder, Marker::Lane), builder.getInt64Ty());
  if (accesses) return interleaveCopies(array, *accesses, lane, width);
  Value* first = builder.CreatePtrAdd(&array, builder.getInt64(before));
  Value* own = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), first, lane);
  array.replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != first; });
}

}  // namespace

void layOutPrivateMemory(Function& function, unsigned width) {
  expandBlockMoves(function);
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(function))
    if (auto* array = dyn_cast<AllocaInst>(&instruction); array && !isTemporary(*array)) arrays.push_back(array);
  for (AllocaInst* array : arrays) layOut(*array, width);
}

}  // namespace weft::compiler
