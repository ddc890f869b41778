#include "compiler/vectorizer/memory_order.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/vectorizer/regroup.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

unsigned lengthOf(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

// Whether each lane's components are one chunk, for which there are cheaper shuffles than the general ones.
bool isOneChunk(WideBuilder& builder, const Value* vector, unsigned components) {
  return components > 2 && chunkLength(builder, vector->getType()->getScalarType(), components) == components;
}

// Whether they are bytes or shorts that fill a word, which shifts take apart.
bool isOneWord(const Value* vector, unsigned components) {
  const unsigned bits = vector->getType()->getScalarSizeInBits();
  return bits >= 8 && bits * components <= 32;
}

}  // namespace

Value* toMemoryOrder(WideBuilder& builder, ArrayRef<Value*> leaves) {
  if (isOneChunk(builder, leaves.front(), leaves.size())) return joinPieces(builder, transposeToLanes(builder, leaves));
  return interleave(builder, leaves);
}

Leaves fromMemoryOrder(WideBuilder& builder, Value* whole) {
  const unsigned components = lengthOf(whole) / builder.width();
  Type* element = whole->getType()->getScalarType();
  if (isOneChunk(builder, whole, components))
    return transposeFromLanes(builder, cutIntoPieces(builder, whole, builder.width()));
  if (!isOneWord(whole, components)) return deinterleave(builder, whole, components);
  Type* word = builder.getIntNTy(element->getScalarSizeInBits() * components);
  return recut(builder, builder.CreateBitCast(builder.CreateFreeze(whole), builder.wide(word)), element);
}

Leaves piecesOf(WideBuilder& builder, Value* scalar, unsigned count) {
  if (const Leaves own = builder.piecesOf(scalar); !own.empty())
    return own.size() == count ? own : cutIntoPieces(builder, joinPieces(builder, own), count);
  const unsigned components = lengthOf(scalar);
  const unsigned length = components * builder.width() / count;
  Value* same = getSplatValue(scalar);
  if (same && builder.isUniform(same)) return Leaves(count, builder.CreateVectorSplat(length, same));
  if (same)
    return cutIntoPieces(
        builder, builder.CreateShuffleVector(builder.vectorOf(same), createReplicatedMask(components, builder.width())),
        count);
  if (!builder.isUniform(scalar))
    return cutIntoPieces(builder, toMemoryOrder(builder, builder.leavesOf(scalar)), count);
  Leaves pieces;
  for (unsigned first = 0; pieces.size() < count; first += length)
    pieces.push_back(builder.CreateShuffleVector(scalar, map_to_vector(seq(first, first + length), [&](unsigned place) {
                                                   return static_cast<int>(place % components);
                                                 })));
  return pieces;
}

}  // namespace weft::compiler
