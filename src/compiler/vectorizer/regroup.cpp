#include "compiler/vectorizer/regroup.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kSegmentBits = 128;

unsigned bitsOf(WideBuilder& builder, Type* element) {
  return builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(element->getScalarType());
}

unsigned segmentLength(WideBuilder& builder, Type* element) {
  return std::min(kSegmentBits / bitsOf(builder, element), builder.width());
}

// In each segment: the even (or odd) elements of `a`, then those of `b`.
Value* pickAlternate(WideBuilder& builder, Value* a, Value* b, unsigned odd) {
  const unsigned segment = segmentLength(builder, a->getType());
  SmallVector<int, 16> mask;
  for (unsigned i = 0; i < builder.width(); ++i) {
    const unsigned source = i % segment * 2 + odd;
    mask.push_back(i / segment * segment + source % segment + (source >= segment ? builder.width() : 0));
  }
  return builder.CreateShuffleVector(a, b, mask);
}

// In each segment: the low (or high) halves of `a` and `b`, in turns. This undoes pickAlternate.
Value* mergeHalves(WideBuilder& builder, Value* a, Value* b, unsigned high) {
  const unsigned segment = segmentLength(builder, a->getType());
  SmallVector<int, 16> mask;
  for (unsigned i = 0; i < builder.width(); ++i)
    mask.push_back(i / segment * segment + (high * segment + i % segment) / 2 + i % 2 * builder.width());
  return builder.CreateShuffleVector(a, b, mask);
}

Leaves rowsToComponents(WideBuilder& builder, ArrayRef<Value*> rows) {
  if (rows.size() == 1) return {rows.front()};
  std::array<Leaves, 2> halves;
  for (const unsigned odd : {0, 1}) {
    for (size_t i = 0; i < rows.size(); i += 2)
      halves[odd].push_back(pickAlternate(builder, rows[i], rows[i + 1], odd));
    halves[odd] = rowsToComponents(builder, halves[odd]);
  }
  Leaves components;
  for (size_t i = 0; i < rows.size(); ++i) components.push_back(halves[i % 2][i / 2]);
  return components;
}

Leaves componentsToRows(WideBuilder& builder, ArrayRef<Value*> components) {
  if (components.size() == 1) return {components.front()};
  std::array<Leaves, 2> halves;
  for (size_t i = 0; i < components.size(); ++i) halves[i % 2].push_back(components[i]);
  for (Leaves& half : halves) half = componentsToRows(builder, half);
  Leaves rows;
  for (size_t i = 0; i < components.size(); ++i)
    rows.push_back(mergeHalves(builder, halves[0][i / 2], halves[1][i / 2], i % 2));
  return rows;
}

// Which row holds a lane's chunk, and from which element on.
std::pair<unsigned, unsigned> placeOfChunk(unsigned lane, unsigned length, unsigned segment) {
  const unsigned within = lane % segment * length;
  return {within / segment, lane / segment * segment + within % segment};
}

}  // namespace

Leaves recut(WideBuilder& builder, ArrayRef<Value*> leaves, Type* element) {
  const unsigned from = bitsOf(builder, leaves.front()->getType());
  const unsigned to = bitsOf(builder, element);
  const auto asInteger = [&](Value* leaf) {
    return builder.CreateBitOrPointerCast(leaf, builder.wide(builder.getIntNTy(from)));
  };
  Type* integer = builder.wide(builder.getIntNTy(to));
  Leaves result;
  if (from == to) {
    result.assign(leaves.begin(), leaves.end());
  } else if (from > to) {
    for (Value* leaf : leaves)
      for (unsigned shift = 0; shift < from; shift += to)
        result.push_back(builder.CreateTrunc(builder.CreateLShr(asInteger(leaf), shift), integer));
  } else {
    for (const auto [index, leaf] : enumerate(leaves)) {
      const unsigned shift = index * from % to;
      // Frozen, or one part without a value, such as a conversion out of range, would spoil the others.
      Value* part = builder.CreateShl(builder.CreateZExt(builder.CreateFreeze(asInteger(leaf)), integer), shift);
      if (shift == 0)
        result.push_back(part);
      else
        result.back() = builder.CreateOr(result.back(), part);
    }
  }
  for (Value*& leaf : result) leaf = builder.CreateBitOrPointerCast(leaf, builder.wide(element));
  return result;
}

Value* joinPieces(WideBuilder& builder, ArrayRef<Value*> pieces) {
  return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
}

Leaves cutIntoPieces(WideBuilder& builder, Value* whole, unsigned count) {
  if (count == 1) return {whole};
  const unsigned length = cast<FixedVectorType>(whole->getType())->getNumElements() / count;
  Leaves pieces;
  for (unsigned piece = 0; piece < count; ++piece)
    pieces.push_back(builder.CreateShuffleVector(whole, createSequentialMask(piece * length, length, 0)));
  return pieces;
}

Value* interleave(WideBuilder& builder, ArrayRef<Value*> leaves) {
  if (leaves.size() == 1) return leaves.front();
  return builder.CreateShuffleVector(concatenateVectors(builder, leaves),
                                     createInterleaveMask(builder.width(), leaves.size()));
}

Leaves deinterleave(WideBuilder& builder, Value* whole, unsigned count) {
  if (count == 1) return {whole};
  Leaves leaves;
  for (unsigned i = 0; i < count; ++i)
    leaves.push_back(builder.CreateShuffleVector(whole, createStrideMask(i, count, builder.width())));
  return leaves;
}

unsigned chunkLength(WideBuilder& builder, Type* element, unsigned remaining) {
  return bitsOf(builder, element) < 32 ? 1 : std::min(bit_floor(remaining), segmentLength(builder, element));
}

Leaves transposeFromLanes(WideBuilder& builder, ArrayRef<Value*> chunks) {
  Type* element = chunks.front()->getType()->getScalarType();
  auto* chunkType = dyn_cast<FixedVectorType>(chunks.front()->getType());
  const unsigned length = chunkType ? chunkType->getNumElements() : 1;
  const unsigned segment = segmentLength(builder, element);
  SmallVector<Leaves, 4> parts(length);
  for (const auto [lane, chunk] : enumerate(chunks)) parts[placeOfChunk(lane, length, segment).first].push_back(chunk);

  Leaves rows;
  for (const Leaves& part : parts) {
    if (length * bitsOf(builder, element) == kSegmentBits) {
      rows.push_back(joinPieces(builder, part));
      continue;
    }
    // A pair of 32-bit elements travels as one double, so that it is loaded straight into its place.
    Type* unit = length == 1 ? element : builder.getDoubleTy();
    Value* row = PoisonValue::get(FixedVectorType::get(unit, part.size()));
    for (const auto [index, chunk] : enumerate(part))
      row = builder.CreateInsertElement(row, builder.CreateBitCast(chunk, unit), index);
    rows.push_back(builder.CreateBitCast(row, builder.wide(element)));
  }
  return rowsToComponents(builder, rows);
}

Leaves transposeToLanes(WideBuilder& builder, ArrayRef<Value*> leaves) {
  const unsigned length = leaves.size();
  const Leaves rows = componentsToRows(builder, leaves);
  Leaves chunks;
  for (unsigned lane = 0; lane < builder.width(); ++lane) {
    const auto [row, first] = placeOfChunk(lane, length, segmentLength(builder, leaves.front()->getType()));
    chunks.push_back(length == 1 ? builder.CreateExtractElement(rows[row], first)
                                 : builder.CreateShuffleVector(rows[row], createSequentialMask(first, length, 0)));
  }
  return chunks;
}

}  // namespace weft::compiler
