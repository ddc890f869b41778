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
#include "compiler/analysis/address.hpp"
#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kChunkBytes = 16;
constexpr uint64_t kMaxUnrolledBytes = 128;
constexpr unsigned kDefaultWordBytes = 4;

bool isExpandable(const User& user) {
  const auto* call = dyn_cast<MemIntrinsic>(&user);
  if (!call || !isa<ConstantInt>(call->getLength())) return false;
  return isa<MemCpyInst, MemSetInst>(call);
}

// Moves `bytes` at `offset`, as one load and one store of words that the pointers' alignment allows.
void moveChunk(IRBuilderBase& builder, MemIntrinsic& call, Value* offset, uint64_t bytes) {
  auto* copy = dyn_cast<MemCpyInst>(&call);
  Align alignment = call.getDestAlign().valueOrOne();
  if (copy) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  alignment = commonAlignment(alignment, bytes);
  const uint64_t wordBytes = std::min<uint64_t>(bytes, kDefaultWordBytes);
  Type* word = builder.getIntNTy(wordBytes * 8);
  Type* type = bytes == wordBytes ? word : FixedVectorType::get(word, bytes / wordBytes);
  Value* value = copy
                     ? builder.CreateAlignedLoad(type, builder.CreatePtrAdd(copy->getSource(), offset), alignment)
                     : builder.CreateBitCast(builder.CreateVectorSplat(bytes, cast<MemSetInst>(call).getValue()), type);
  builder.CreateAlignedStore(value, builder.CreatePtrAdd(call.getDest(), offset), alignment);
}

void expand(MemIntrinsic& call) {
  IRBuilder<> builder(&call);
  const uint64_t length = cast<ConstantInt>(call.getLength())->getZExtValue();
  uint64_t done = 0;
  if (length > kMaxUnrolledBytes) {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(length / kChunkBytes), call.getIterator());
    builder.SetInsertPoint(body);
    moveChunk(builder, call, builder.CreateMul(index, builder.getInt64(kChunkBytes)), kChunkBytes);
    builder.SetInsertPoint(&call);
    done = alignDown(length, kChunkBytes);
  }
  while (done < length) {
    const uint64_t bytes = std::min(kChunkBytes, bit_floor(length - done));
    moveChunk(builder, call, builder.getInt64(done), bytes);
    done += bytes;
  }
  call.eraseFromParent();
}

bool isPlainType(const Type* type) {
  const Type* element = type->getScalarType();
  if (element->isPointerTy()) return element == type;
  const uint64_t bits = element->getPrimitiveSizeInBits();
  return bits >= 8 && bits % 8 == 0;
}

// The loads and stores of an array, or nothing if its address goes anywhere else.
std::optional<SmallVector<Instruction*>> findAccesses(AllocaInst& array) {
  SmallVector<Instruction*> accesses;
  SetVector<Value*> pointers;
  pointers.insert(&array);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const bool isAddress = isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
      if (isAddress && isPlainType(getLoadStoreType(user)) && !user->isAtomic())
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

// The size that most accesses have. Those with a computed index are the ones in loops, so they count for more.
uint64_t chooseWordBytes(const AllocaInst& array, ArrayRef<Instruction*> accesses) {
  constexpr unsigned kIndexedWeight = 16;
  std::map<uint64_t, unsigned> votes{{kDefaultWordBytes, 0}};
  for (Instruction* access : accesses) {
    const Type* type = getLoadStoreType(access);
    const uint64_t bytes = array.getDataLayout().getTypeStoreSize(type->getScalarType());
    const bool isIndexed = getLoadStorePointerOperand(access)->stripInBoundsConstantOffsets() != &array;
    if (has_single_bit(bytes) && bytes <= sizeof(uint64_t))
      votes[bytes] += isIndexed && !type->isVectorTy() ? kIndexedWeight : 1;
  }
  return max_element(votes, [](const auto& a, const auto& b) { return a.second < b.second; })->first;
}

// How each pointer into an array is surely aligned. What an access claims is no guide: hash functions read words at
// any byte, and GPUs let them.
DenseMap<const Value*, Align> findAlignments(AllocaInst& array) {
  DenseMap<const Value*, Align> alignments{{&array, Align(kChunkBytes)}};
  for (SmallVector<Value*> pending{&array}; !pending.empty();) {
    Value* pointer = pending.pop_back_val();
    for (User* user : pointer->users()) {
      if (!isa<GetElementPtrInst, PHINode, SelectInst>(user)) continue;
      Align alignment = alignments.lookup(pointer);
      if (const auto* element = dyn_cast<GEPOperator>(user)) {
        const Address step = Address::ofStep(*element, array.getDataLayout());
        alignment = commonAlignment(alignment, step.fixed);
        for (const auto [index, scale] : step.terms) {
          const unsigned zeros = computeKnownBits(index, array.getDataLayout()).countMinTrailingZeros();
          alignment = commonAlignment(alignment, APInt(64, scale, true).shl(zeros).getZExtValue());
        }
      }
      const auto [known, isNew] = alignments.try_emplace(user, alignment);
      if (isNew || alignment < known->second) pending.push_back(user);
      known->second = std::min(known->second, alignment);
    }
  }
  return alignments;
}

class Interleaver {
 public:
  Interleaver(AllocaInst& array, Value* lane, unsigned width, uint64_t wordBytes)
      : array_(array),
        lane_(lane),
        width_(width),
        wordBytes_(wordBytes),
        alignments_(findAlignments(array)),
        builder_(array.getContext()) {}

  // Splits an access into pieces that each lie within one word.
  void rewrite(Instruction& access) {
    builder_.SetInsertPoint(&access);
    Type* type = getLoadStoreType(&access);
    const uint64_t bytes = array_.getDataLayout().getTypeStoreSize(type);
    const Align alignment = alignments_.lookup(getLoadStorePointerOperand(&access));
    const uint64_t pieceBytes = MinAlign(std::min(wordBytes_, alignment.value()), bytes);
    Type* piece = builder_.getIntNTy(pieceBytes * 8);
    if (array_.getDataLayout().getTypeStoreSize(type->getScalarType()) == pieceBytes) piece = type->getScalarType();
    const unsigned count = bytes / pieceBytes;
    Type* pieces = count == 1 ? piece : FixedVectorType::get(piece, count);
    Value* offset = offsetOf(getLoadStorePointerOperand(&access));

    auto* store = dyn_cast<StoreInst>(&access);
    Value* value = store ? reinterpret(store->getValueOperand(), pieces) : PoisonValue::get(pieces);
    for (unsigned i = 0; i < count; ++i) {
      Value* address = addressOf(builder_.CreateAdd(offset, builder_.getInt64(i * pieceBytes)), pieceBytes);
      if (store) {
        builder_.CreateAlignedStore(count == 1 ? value : builder_.CreateExtractElement(value, i), address, Align(1));
      } else {
        Value* loaded = builder_.CreateAlignedLoad(piece, address, Align(1));
        value = count == 1 ? loaded : builder_.CreateInsertElement(value, loaded, i);
      }
    }
    if (!store) access.replaceAllUsesWith(reinterpret(value, type));
    access.eraseFromParent();
  }

 private:
  Value* reinterpret(Value* value, Type* type) {
    if (value->getType()->isPointerTy() != type->isPointerTy())
      value = builder_.CreateBitOrPointerCast(value, builder_.getInt64Ty());
    return builder_.CreateBitOrPointerCast(value, type);
  }

  Value* offsetOf(Value* pointer) {
    if (pointer == &array_) return builder_.getInt64(0);
    if (auto* element = dyn_cast<GetElementPtrInst>(pointer))
      return builder_.CreateAdd(offsetOf(element->getPointerOperand()),
                                emitGEPOffset(&builder_, array_.getDataLayout(), element, /*NoAssumptions=*/true));
    return builder_.CreatePtrDiff(builder_.getInt8Ty(), pointer, &array_);
  }

  Value* addressOf(Value* offset, uint64_t pieceBytes) {
    Value* word = pieceBytes == wordBytes_ ? offset : builder_.CreateAnd(offset, -wordBytes_);
    Value* place = builder_.CreateMul(word, builder_.getInt64(width_));
    if (word != offset) place = builder_.CreateAdd(place, builder_.CreateAnd(offset, wordBytes_ - 1));
    return builder_.CreateGEP(builder_.getIntNTy(wordBytes_ * 8), builder_.CreatePtrAdd(&array_, place), lane_);
  }

  AllocaInst& array_;
  Value* lane_;
  unsigned width_;
  uint64_t wordBytes_;
  DenseMap<const Value*, Align> alignments_;
  IRBuilder<> builder_;
};

void layOut(AllocaInst& array, unsigned width) {
  IRBuilder<> builder(array.getNextNode());
  const uint64_t bytes = alignTo(*array.getAllocationSize(array.getDataLayout()), std::max(array.getAlign(), Align(8)));
  const std::optional<SmallVector<Instruction*>> accesses = findAccesses(array);
  // A store to part of each word rewrites whole words from that part on, and so reaches a little past the end. Where
  // the lanes' copies lie whole, a vector also reaches as far as the indices of its inactive lanes.
  const uint64_t before = accesses ? 0 : alignTo(kMemorySlack, array.getAlign());
  const uint64_t after = accesses ? kChunkBytes : kMemorySlack;
  array.setAllocatedType(ArrayType::get(builder.getInt8Ty(), before + bytes * width + after));
  array.setOperand(0, builder.getInt32(1));
  array.setAlignment(std::max(array.getAlign(), Align(uint64_t{kDefaultWordBytes} * width)));
  Value* lane = builder.CreateZExt(createMarker(builder, Marker::Lane), builder.getInt64Ty());
  if (accesses) {
    Interleaver interleaver(array, lane, width, chooseWordBytes(array, *accesses));
    for (Instruction* access : *accesses) interleaver.rewrite(*access);
    return;
  }
  Value* first = builder.CreatePtrAdd(&array, builder.getInt64(before));
  Value* own = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), first, lane);
  array.replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != first; });
}

}  // namespace

void layOutPrivateMemory(Function& function, unsigned width) {
  SmallVector<MemIntrinsic*> moves;
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(function)) {
    if (isExpandable(instruction)) moves.push_back(cast<MemIntrinsic>(&instruction));
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
  }
  for (MemIntrinsic* move : moves) expand(*move);
  for (AllocaInst* array : arrays) layOut(*array, width);
}

}  // namespace weft::compiler
