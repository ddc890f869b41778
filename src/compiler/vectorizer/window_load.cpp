#include "compiler/vectorizer/window_load.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "abi/address_spaces.hpp"
#include "abi/memory_slack.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/target/hide_from_selection.hpp"
#include "compiler/target/target.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/regroup.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;
constexpr size_t kMaxSources = 200;

// Whether the value changes slowly with the work-item's id: it does not depend on memory, a large stride or bit mixing.
// A wrong answer costs only time.
bool changesSlowly(WideBuilder& builder, Value* value) {
  SmallSetVector<Value*, 32> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    auto* source = dyn_cast<Instruction>(sources[next]);
    if (!source || source->getType()->isIntegerTy(1) || builder.shapeOf(source).isLinear()) continue;
    if (source->mayReadFromMemory() || source->getOpcode() == Instruction::Xor || next > kMaxSources) return false;
    const auto rises = [&](Value* operand) { return builder.shapeOf(operand).stride != 0; };
    if (source->getOpcode() == Instruction::Mul && any_of(source->operand_values(), rises)) return false;
    sources.insert_range(source->operand_values());
  }
  return true;
}

// Each register's lanes have a window of their own.
unsigned windowLanes(const VectorTarget& target) {
  return std::clamp(target.width, target.leastPermutedWords, target.mostPermutedWords);
}

// Lane i gets the 32 bits at its window's start + offset + 4 * picks[i].
Value* pickWords(WideBuilder& builder, ArrayRef<Value*> starts, uint64_t offset, Value* picks) {
  const unsigned lanes = windowLanes(builder.target());
  Leaves parts;
  for (const auto [index, start] : enumerate(starts)) {
    Value* own = builder.CreateShuffleVector(picks, createSequentialMask(index * lanes, lanes, 0));
    Value* window =
        builder.CreateAlignedLoad(own->getType(), builder.CreatePtrAdd(start, builder.getInt64(offset)), Align(1));
    parts.push_back(permuteWords(builder, window, own));
  }
  return joinPieces(builder, parts);
}

// Elements smaller than a word are shifted down. A pair of them may straddle two words, but not two windows that lie
// two bytes apart.
Value* pickSmall(WideBuilder& builder, ArrayRef<Value*> starts, Value* offsets, unsigned grain, unsigned bytes) {
  Value* picks = builder.CreateLShr(offsets, 2);
  Value* words = pickWords(builder, starts, 0, picks);
  if (bytes > grain)
    words = builder.CreateSelect(builder.CreateIsNeg(builder.CreateShl(offsets, 30)),
                                 pickWords(builder, starts, 2, picks), words);
  if (bytes == kWordBytes) return words;
  return builder.CreateLShr(words, builder.CreateShl(builder.CreateAnd(offsets, bytes > grain ? 1 : 3), 3));
}

}  // namespace

unsigned windowGrain(WideBuilder& builder, const Addresses& addresses, LoadInst& load) {
  const VectorTarget& target = builder.target();
  Value* pointer = load.getPointerOperand();
  const int64_t bytes = accessBytes(load);
  if (target.mostPermutedWords == 0 || isPrefetched(load)) return 0;
  const unsigned windows = target.width / windowLanes(target);
  if (addresses.offsetBits(pointer) > 32 || windows == 0 || windows > 2 || !load.isSimple() ||
      !addresses.hasSlack(pointer) || load.getPointerAddressSpace() == kPrivateSpace)
    return 0;
  unsigned grain = 0;
  for (const auto [value, factor] : lowAddressOf(load).terms) {
    if (builder.isUniform(value)) continue;
    if (!changesSlowly(builder, value)) return 0;
    if (factor > 0 && factor <= bytes) grain = std::max<unsigned>(grain, factor);
  }
  return has_single_bit(grain) && grain <= kWordBytes && (bytes == grain || bytes == 2 * grain) ? grain : 0;
}

Leaves loadThroughWindow(WideBuilder& builder, IndexedAddress address, unsigned grain, Type* word, unsigned count,
                         function_ref<Leaves(const IndexedAddress&)> gather) {
  if (grain % address.scale != 0 || !address.index->getType()->isIntOrIntVectorTy(32)) return gather(address);
  // Inactive lanes are tested too, so the window lies within the slack around an address that is valid.
  address.index = builder.CreateFreeze(address.index);
  const unsigned lanes = windowLanes(builder.target());
  Leaves lowest;
  Leaves origins;
  for (uint64_t lane = 0; lane < builder.width(); lane += lanes) {
    // In the vector unit: a trip through the scalar registers would double the wait for the test.
    const auto spread = [&](uint64_t from) {
      return builder.CreateShuffleVector(address.index, SmallVector<int, 16>(lanes, static_cast<int>(from)));
    };
    origins.push_back(hideFromSelection(
        builder, builder.CreateBinaryIntrinsic(Intrinsic::smin, hideFromSelection(builder, spread(lane)),
                                               hideFromSelection(builder, spread(lane + lanes - 1)))));
    lowest.push_back(builder.CreateExtractElement(origins.back(), uint64_t{0}));
  }
  Value* distances = builder.CreateSub(address.index, joinPieces(builder, origins));
  Value* strays = builder.CreateAnd(distances, ~static_cast<uint32_t>((kWordBytes * lanes - grain) / address.scale));
  Value* fits = builder.CreateIsNull(builder.laneBits(builder.CreateIsNotNull(strays)));
  fits = address.addressesAreNear(builder, fits, lowest[0]);
  // A window whose lanes are all inactive could lie anywhere, unless it is near the other.
  if (builder.mask() && lowest.size() > 1) {
    const unsigned reach = kMemorySlack / 2 / address.scale;
    Value* gap = builder.CreateAdd(builder.CreateSub(lowest[1], lowest[0]), builder.getInt32(reach));
    fits = builder.CreateAnd(fits, builder.CreateICmpULT(gap, builder.getInt32(2 * reach)));
  }

  const auto window = [&] {
    Leaves starts;
    for (Value* least : lowest) starts.push_back(address.at(builder, least));
    Value* offsets = builder.CreateShl(distances, Log2_64(address.scale));
    const unsigned bytes = count * word->getScalarSizeInBits() / 8;
    Leaves words;
    if (grain < kWordBytes)
      words = {builder.CreateTrunc(pickSmall(builder, starts, offsets, grain, bytes),
                                   builder.wide(builder.getIntNTy(bytes * 8)))};
    else
      for (unsigned offset = 0; offset < bytes; offset += kWordBytes)
        words.push_back(pickWords(builder, starts, offset, builder.CreateLShr(offsets, 2)));
    return recut(builder, words, word);
  };
  return builder.choose(fits, window, [&] { return gather(address); });
}

}  // namespace weft::compiler
