#include "compiler/vectorizer/memory_access.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "abi/address_spaces.hpp"
#include "abi/memory_slack.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/lane_by_lane.hpp"
#include "compiler/vectorizer/lane_tests.hpp"
#include "compiler/vectorizer/memory_order.hpp"
#include "compiler/vectorizer/prefetch.hpp"
#include "compiler/vectorizer/regroup.hpp"
#include "compiler/vectorizer/remarks.hpp"
#include "compiler/vectorizer/window_load.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr int64_t kSegmentBytes = 16;
constexpr int64_t kMaxWordBytes = 8;
// A general shuffle of more than this costs more, to run and to compile, than moving each lane's words separately.
constexpr unsigned kMaxShuffledWords = 4;

// Only a stride's low `exactBits` bits are known. Of the strides with those bits, valid addresses have the smallest.
int64_t strideOf(const Shape& pointer) {
  return pointer.exactBits >= 32 ? SignExtend64(pointer.stride, pointer.exactBits) : pointer.stride;
}

// An access moves `count_` words for each lane. Bytes and shorts travel packed in 32-bit words where they fill them,
// since shifts take a word apart faster than shuffles do.
class Access {
 public:
  Access(WideBuilder& builder, Addresses& addresses, Instruction& access)
      : builder_(builder),
        addresses_(addresses),
        target_(builder.target()),
        access_(access),
        pointer_(getLoadStorePointerOperand(&access)),
        element_(getLoadStoreType(&access)->getScalarType()),
        bytes_(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access))),
        stride_(strideOf(builder.shapeOf(pointer_))),
        isStore_(isa<StoreInst>(access)) {
    const uint64_t elementBytes = access.getDataLayout().getTypeStoreSize(element_);
    wordBytes_ = elementBytes >= 4 ? elementBytes : MinAlign(bytes_, 4);
    word_ = elementBytes >= 4 && !element_->isPointerTy() ? element_ : builder.getIntNTy(wordBytes_ * 8);
    count_ = bytes_ / wordBytes_;
  }

  Leaves widen() {
    if (gainsFromPadding()) return gatherPadded();
    if (isStore_) stored_ = recut(builder_, builder_.leavesOf(access_.getOperand(0)), word_);
    const Leaves words = move();
    return isStore_ ? Leaves() : recut(builder_, words, element_);
  }

  Value* widenInMemoryOrder() {
    Type* whole = FixedVectorType::get(element_, bytes_ * 8 / element_->getScalarSizeInBits() * builder_.width());
    if (isStore_) whole_ = piecesOf(builder_, access_.getOperand(0), 1).front();
    if (bytes_ > kMaxWordBytes) {
      inMemoryOrder_ = true;
      word_ = element_;
      wordBytes_ = element_->getScalarSizeInBits() / 8;
      count_ = bytes_ / wordBytes_;
    } else {  // each lane's vector is one word
      word_ = builder_.getIntNTy(bytes_ * 8);
      wordBytes_ = bytes_;
      count_ = 1;
      if (isStore_) stored_ = {builder_.CreateBitCast(builder_.CreateFreeze(whole_), builder_.wide(word_))};
    }
    const Leaves moved = move();
    return isStore_ ? nullptr : builder_.CreateBitCast(moved.front(), whole);
  }

 private:
  bool isContiguous() const { return stride_ == bytes_; }
  bool isPrivate() const { return pointer_->getType()->getPointerAddressSpace() == kPrivateSpace; }
  // No other thread can see it, so a store may rewrite the bytes of other lanes.
  bool ownsMemory() const { return isPrivate() || pointer_->getType()->getPointerAddressSpace() == kLocalSpace; }
  bool isInterleaved() const { return isPrivate() || (ownsMemory() && target_.lanes.acrossGroups); }
  bool mayOverread() const {
    // An interleaved array has no slack. Its lanes share an index, and so are all valid, only at the stride of a word.
    if (isPrivate() && !has_single_bit(static_cast<uint64_t>(stride_))) return false;
    return addresses_.hasSlack(pointer_) && std::abs(stride_) <= static_cast<int64_t>(kMemorySlack / builder_.width());
  }
  bool isOneGather() const { return !isStore_ && target_.hasFastGathers && (bytes_ == 4 || bytes_ == 8); }
  bool hasSmallGaps() const { return stride_ > bytes_ && stride_ <= kSegmentBytes && stride_ % wordBytes_ == 0; }
  bool readsGaps() const { return !isStore_ && hasSmallGaps() && mayOverread(); }
  Value* mask() { return builder_.mask() ? builder_.vectorOf(builder_.mask()) : nullptr; }
  Value* allActive() { return holdsInAllLanes(builder_, builder_.mask(), nullptr); }
  Type* blockType(unsigned count) { return FixedVectorType::get(word_, count * builder_.width()); }

  Leaves move() {
    if (builder_.isUniform(pointer_) || (builder_.isRare() && !isOneGather())) return laneByLane();
    if (builder_.isRare()) return moveScattered(addresses_.indexed(pointer_));
    if (Value* start = addresses_.linearStart(pointer_)) {
      if (target_.walksTallTiles && isContiguous() && !ownsMemory()) prefetchForLaterTile(start);
      if (!builder_.mask() || (!isStore_ && mayOverread())) return moveAllLanes(start);
      if (isContiguous()) return moveContiguousUnderMask(start);
      if (isStore_ && isInterleaved() && hasSmallGaps() && mayOverread()) return rewriteBlock(start);
    } else if (builder_.shapeOf(pointer_).isLinear() && (isContiguous() || readsGaps())) {
      // A tile in local memory is so narrow that most gangs touch an edge, where a clamped index breaks the guess.
      const bool isInTile =
          pointer_->getType()->getPointerAddressSpace() == kLocalSpace && !builder_.shapeOf(pointer_).hasScalar();
      return isInTile && grain() != 0 ? moveThroughWindow() : moveByGuess();
    } else if (builder_.shapeOf(pointer_).stride == 0 && grain() != 0) {
      return moveThroughWindow();
    }
    remarkScattered(access_);
    return moveScattered(addresses_.indexed(pointer_));
  }

  // Boxes follow one another along x, so a later one will read further along this row.
  void prefetchForLaterTile(Value* start) {
    const int64_t span = bytes_ * builder_.width();
    for (int64_t offset = 0; offset < span; offset += kCacheLineBytes)
      createPrefetch(builder_,
                     builder_.CreatePtrAdd(start, builder_.getInt64(std::max(span, 2 * kCacheLineBytes) + offset)),
                     CacheLevel::Second);
  }

  unsigned grain() {
    return isStore_ || inMemoryOrder_ ? 0 : windowGrain(builder_, addresses_, cast<LoadInst>(access_));
  }

  Leaves moveThroughWindow() {
    remarkScattered(access_, /*isOccasional=*/true);
    return loadThroughWindow(builder_, addresses_.indexed(pointer_), grain(), word_, count_,
                             [&](const IndexedAddress& address) { return moveScattered(address); });
  }

  Leaves moveByGuess() {
    IndexedAddress address = addresses_.indexed(pointer_);
    remarkScattered(access_, /*isOccasional=*/stride_ % address.scale == 0);
    if (stride_ % address.scale != 0) return moveScattered(address);
    address.index = builder_.CreateFreeze(address.index);
    Value* first = builder_.CreateExtractElement(address.index, uint64_t{0});
    Value* expected =
        builder_.CreateAdd(builder_.splat(first), builder_.steps(first->getType(), stride_ / address.scale));
    Value* asGuessed = builder_.CreateIsNull(builder_.laneBits(builder_.CreateICmpNE(address.index, expected)));
    asGuessed = address.addressesAreNear(builder_, asGuessed, first);
    const auto contiguous = [&] {
      Value* start = address.at(builder_, first);
      return !builder_.mask() || (!isStore_ && mayOverread()) ? moveAllLanes(start) : moveContiguousUnderMask(start);
    };
    return builder_.choose(asGuessed, contiguous, [&] { return moveScattered(address); });
  }

  Leaves moveAllLanes(Value* start) {
    if (inMemoryOrder_ && isContiguous())
      return isStore_ ? store(whole_, start) : Leaves{load(blockType(count_), start)};
    if (!inMemoryOrder_ && isStore_ && isInterleaved() && hasSmallGaps()) return rewriteBlock(start);
    if (inMemoryOrder_ || (!isContiguous() && !readsGaps())) {
      remarkScattered(access_);
      return moveChunks(addressesFrom(start), count_);
    }

    const unsigned count = stride_ / wordBytes_;
    const bool transposes =
        count > kMaxShuffledWords || (!target_.hasMaskRegisters && wordBytes_ >= 4 && stride_ % kSegmentBytes == 0);
    Leaves words = transposes ? moveChunks(addressesFrom(start), count)
                   : isStore_ ? store(interleave(builder_, stored_), start)
                              : deinterleave(builder_, load(blockType(count), start), count);
    if (!isStore_) words.truncate(count_);
    return words;
  }

  Leaves moveContiguousUnderMask(Value* start) {
    const auto maskedMove = [&]() -> Leaves {
      Value* wordMask = builder_.CreateShuffleVector(mask(), createReplicatedMask(count_, builder_.width()));
      if (isStore_) {
        builder_.CreateMaskedStore(inMemoryOrder_ ? whole_ : interleave(builder_, stored_), start, Align(1), wordMask);
        return {};
      }
      Value* zeros = Constant::getNullValue(blockType(count_));
      return deinterleave(builder_, builder_.CreateMaskedLoad(zeros->getType(), start, Align(1), wordMask, zeros),
                          inMemoryOrder_ ? 1 : count_);
    };
    const bool canMask = target_.hasMaskedMoves && wordBytes_ >= 4 && count_ == 1;
    if (target_.hasMaskRegisters || (canMask && !isStore_)) return maskedMove();
    if (isStore_ && ownsMemory() && mayOverread() && count_ == 1) return rewriteBlock(start);
    return builder_.choose(
        allActive(), [&] { return moveAllLanes(start); }, [&] { return canMask ? maskedMove() : laneByLane(); });
  }

  // Stores by loading all the words that the lanes span, and writing them back with the new ones among them.
  Leaves rewriteBlock(Value* start) {
    const unsigned count = stride_ / wordBytes_;
    Value* old = load(blockType(count), start);
    Leaves words = stored_;
    words.resize(count, PoisonValue::get(builder_.wide(word_)));
    Leaves written(count_, builder_.mask() ? mask() : builder_.splat(builder_.getTrue()));
    written.resize(count, builder_.splat(builder_.getFalse()));
    Value* merged = builder_.CreateSelect(interleave(builder_, written), interleave(builder_, words), old);
    // Volatile, or the code generator makes it a masked store, which is slow without mask registers.
    builder_.CreateAlignedStore(merged, start, Align(1), access_.isVolatile() || !target_.hasMaskRegisters);
    return {};
  }

  // A loop over the active lanes would be mispredicted. Instead the others repeat an active one's store.
  Leaves scatterWords(const IndexedAddress& address) {
    const LaneArray indices = builder_.toMemory(builder_.fillInactive(address.index));
    const LaneArray words = builder_.toMemory(builder_.fillInactive(stored_.front()));
    for (unsigned i = 0; i < builder_.width(); ++i) {
      Value* lane = builder_.getInt32(i);
      Value* word = builder_.loadLane(words, lane);
      store(word, address.at(builder_, builder_.loadLane(indices, lane)));
    }
    return {};
  }

  Leaves moveScattered(const IndexedAddress& address) {
    if (isStore_) {
      if (target_.hasMaskRegisters && wordBytes_ >= 4 && count_ == 1) {
        builder_.CreateMaskedScatter(stored_.front(), address.pointers(builder_), Align(1), mask());
        return {};
      }
      if (count_ > 1) return builder_.mask() ? laneByLane() : moveChunks(addresses_.readablePerLane(address), count_);
      return builder_.mask() && (access_.isVolatile() || !ownsMemory()) ? laneByLane() : scatterWords(address);
    }
    if (isOneGather()) {
      Value* zeros = Constant::getNullValue(builder_.wide(builder_.getIntNTy(bytes_ * 8)));
      Value* gathered =
          builder_.CreateMaskedGather(zeros->getType(), address.pointers(builder_), Align(1), mask(), zeros);
      return deinterleave(builder_, builder_.CreateBitCast(gathered, blockType(count_)), count_);
    }
    return moveChunks(addresses_.readablePerLane(address), count_);
  }

  // Pixels of three bytes are gathered several times faster with the byte after them.
  bool gainsFromPadding() const {
    return !isStore_ && wordBytes_ < 4 && count_ > 1 && !builder_.shapeOf(pointer_).isLinear() && !builder_.isRare() &&
           !access_.isVolatile() && !isInterleaved() && addresses_.hasSlack(pointer_);
  }

  Leaves gatherPadded() {
    const size_t elements = cast<FixedVectorType>(access_.getType())->getNumElements();
    word_ = builder_.getInt32Ty();
    wordBytes_ = 4;
    count_ = divideCeil(bytes_, wordBytes_);
    bytes_ = count_ * wordBytes_;
    remarkScattered(access_);
    Leaves leaves = recut(builder_, moveScattered(addresses_.indexed(pointer_)), element_);
    leaves.truncate(elements);
    return leaves;
  }

  Leaves addressesFrom(Value* start) {
    Leaves pointers;
    for (int64_t lane = 0; lane < builder_.width(); ++lane)
      pointers.push_back(builder_.CreatePtrAdd(start, builder_.getInt64(lane * static_cast<uint64_t>(stride_))));
    return pointers;
  }

  // Moves each lane's words with scalar addresses, up to 16 bytes at a time.
  Leaves moveChunks(ArrayRef<Value*> pointers, unsigned count) {
    Leaves words;
    if (inMemoryOrder_) {
      words = isStore_ ? cutIntoPieces(builder_, whole_, builder_.width()) : Leaves();
      for (const auto [lane, pointer] : enumerate(pointers))
        if (isStore_)
          store(words[lane], pointer);
        else
          words.push_back(load(getLoadStoreType(&access_), pointer));
      return isStore_ ? Leaves() : Leaves{joinPieces(builder_, words)};
    }
    for (unsigned first = 0; first < count;) {
      const unsigned length = chunkLength(builder_, word_, count - first);
      Type* type = length == 1 ? word_ : FixedVectorType::get(word_, length);
      Leaves chunks = isStore_ ? transposeToLanes(builder_, ArrayRef(stored_).slice(first, length)) : Leaves();
      for (const auto [lane, pointer] : enumerate(pointers)) {
        Value* address = first == 0 ? pointer : builder_.CreateConstGEP1_64(word_, pointer, first);
        if (isStore_)
          store(chunks[lane], address);
        else
          chunks.push_back(load(type, address));
      }
      if (!isStore_) append_range(words, transposeFromLanes(builder_, chunks));
      first += length;
    }
    return words;
  }

  Leaves laneByLane() {
    const Leaves leaves = runLaneByLane(builder_, addresses_, access_);
    if (isStore_) return {};
    return inMemoryOrder_ ? Leaves{toMemoryOrder(builder_, leaves)} : recut(builder_, leaves, word_);
  }

  Value* load(Type* type, Value* address) {
    LoadInst* load = builder_.CreateAlignedLoad(type, address, Align(1), access_.isVolatile());
    if (isContiguous() && !builder_.mask()) load->copyMetadata(access_, {LLVMContext::MD_invariant_load});
    return load;
  }
  Leaves store(Value* value, Value* address) {
    builder_.CreateAlignedStore(value, address, Align(1), access_.isVolatile());
    return {};
  }

  WideBuilder& builder_;
  Addresses& addresses_;
  const VectorTarget& target_;
  Instruction& access_;
  Value* pointer_;
  Type* element_;
  int64_t bytes_;
  int64_t stride_;
  bool isStore_;
  Type* word_ = nullptr;
  int64_t wordBytes_ = 0;
  unsigned count_ = 0;
  Leaves stored_;
  // The lanes' vectors then travel side by side in one value, and not as a value for each word.
  bool inMemoryOrder_ = false;
  Value* whole_ = nullptr;  // to be stored
};

bool hasVectorForm(const Instruction& access) {
  Type* element = getLoadStoreType(&access)->getScalarType();
  if (access.isAtomic() || element->isAggregateType()) return false;
  if (isa<LoadInst>(access) && access.use_empty()) return false;
  const uint64_t bits = access.getDataLayout().getTypeSizeInBits(element);
  return has_single_bit(bits) && bits >= 8 && bits <= 64;
}

}  // namespace

Value* moveInMemoryOrder(WideBuilder& builder, Addresses& addresses, Instruction& access) {
  return Access(builder, addresses, access).widenInMemoryOrder();
}

Leaves widenAccess(WideBuilder& builder, Addresses& addresses, Instruction& access) {
  return hasVectorForm(access) ? Access(builder, addresses, access).widen() : runLaneByLane(builder, addresses, access);
}

}  // namespace weft::compiler
