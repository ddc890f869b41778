#include "compiler/vectorizer/interleave.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include <map>

#include "compiler/analysis/address.hpp"
#include "compiler/analysis/values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kDefaultWordBytes = 4;
constexpr uint64_t kMaxWordBytes = 8;

// The size that most accesses have. Those with a computed index are the ones in loops, so they count for more.
uint64_t chooseWordBytes(const Instruction& start, ArrayRef<Instruction*> accesses) {
  constexpr unsigned kIndexedWeight = 16;
  std::map<uint64_t, unsigned> votes{{kDefaultWordBytes, 0}};
  for (Instruction* access : accesses) {
    const Type* type = getLoadStoreType(access);
    const uint64_t bytes = start.getDataLayout().getTypeStoreSize(type->getScalarType());
    const bool isIndexed = getLoadStorePointerOperand(access)->stripInBoundsConstantOffsets() != &start;
    if (has_single_bit(bytes) && bytes <= kMaxWordBytes)
      votes[bytes] += isIndexed && !type->isVectorTy() ? kIndexedWeight : 1;
  }
  return max_element(votes, [](const auto& a, const auto& b) { return a.second < b.second; })->first;
}

// How each pointer's offset from the start is surely aligned. What an access claims is no guide: hash functions read
// words at any byte, and GPUs let them.
DenseMap<const Value*, Align> findAlignments(Instruction& start) {
  DenseMap<const Value*, Align> alignments{{&start, Align(kMaxWordBytes)}};
  for (SmallVector<Value*> pending{&start}; !pending.empty();) {
    Value* pointer = pending.pop_back_val();
    for (User* user : pointer->users()) {
      if (!passesPointerOn(*user)) continue;
      Align alignment = alignments.lookup(pointer);
      if (const auto* element = dyn_cast<GEPOperator>(user)) {
        const Address step = Address::ofStep(*element, start.getDataLayout());
        alignment = commonAlignment(alignment, step.fixed);
        for (const auto [index, scale] : step.terms) {
          const unsigned zeros = computeKnownBits(index, start.getDataLayout()).countMinTrailingZeros();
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
  Interleaver(Instruction& start, Value* lane, unsigned width, uint64_t wordBytes)
      : start_(start),
        lane_(lane),
        width_(width),
        wordBytes_(wordBytes),
        alignments_(findAlignments(start)),
        builder_(start.getContext()) {}

  // Splits an access into pieces that each lie within one word.
  void rewrite(Instruction& access) {
    builder_.SetInsertPoint(&access);
    Type* type = getLoadStoreType(&access);
    const uint64_t bytes = start_.getDataLayout().getTypeStoreSize(type);
    const Align alignment = alignments_.lookup(getLoadStorePointerOperand(&access));
    const uint64_t pieceBytes = MinAlign(std::min(wordBytes_, alignment.value()), bytes);
    Type* piece = builder_.getIntNTy(pieceBytes * 8);
    if (start_.getDataLayout().getTypeStoreSize(type->getScalarType()) == pieceBytes) piece = type->getScalarType();
    const unsigned count = bytes / pieceBytes;
    Type* pieces = count == 1 ? piece : FixedVectorType::get(piece, count);
    Value* offset = offsetOf(getLoadStorePointerOperand(&access));

    auto* store = dyn_cast<StoreInst>(&access);
    Value* value = store ? reinterpret(store->getValueOperand(), pieces) : PoisonValue::get(pieces);
    for (unsigned i = 0; i < count; ++i) {
      Value* address = addressOf(builder_.CreateAdd(offset, builder_.getInt64(i * pieceBytes)), pieceBytes);
      if (store) {
        builder_.CreateAlignedStore(count == 1 ? value : builder_.CreateExtractElement(value, i), address, Align(1),
                                    access.isVolatile());
      } else {
        Value* loaded = builder_.CreateAlignedLoad(piece, address, Align(1), access.isVolatile());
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
    if (pointer == &start_) return builder_.getInt64(0);
    if (auto* element = dyn_cast<GetElementPtrInst>(pointer))
      return builder_.CreateAdd(offsetOf(element->getPointerOperand()),
                                emitGEPOffset(&builder_, start_.getDataLayout(), element, /*NoAssumptions=*/true));
    return builder_.CreatePtrDiff(builder_.getInt8Ty(), pointer, &start_);
  }

  Value* addressOf(Value* offset, uint64_t pieceBytes) {
    Value* word = pieceBytes == wordBytes_ ? offset : builder_.CreateAnd(offset, -wordBytes_);
    Value* place = builder_.CreateMul(word, builder_.getInt64(width_));
    if (word != offset) place = builder_.CreateAdd(place, builder_.CreateAnd(offset, wordBytes_ - 1));
    return builder_.CreateGEP(builder_.getIntNTy(wordBytes_ * 8), builder_.CreatePtrAdd(&start_, place), lane_);
  }

  Instruction& start_;
  Value* lane_;
  unsigned width_;
  uint64_t wordBytes_;
  DenseMap<const Value*, Align> alignments_;
  IRBuilder<> builder_;
};

}  // namespace

bool canInterleave(const Instruction& access) {
  const Type* type = getLoadStoreType(&access);
  const uint64_t bits = type->getScalarType()->getPrimitiveSizeInBits();
  return !access.isAtomic() && (type->isPointerTy() || (bits >= 8 && bits % 8 == 0));
}

void interleaveCopies(Instruction& start, ArrayRef<Instruction*> accesses, Value* lane, unsigned width) {
  Interleaver interleaver(start, lane, width, chooseWordBytes(start, accesses));
  for (Instruction* access : accesses) interleaver.rewrite(*access);
}

}  // namespace weft::compiler
