// Moves bits between a vector for each component, which arithmetic wants, and the order of memory.
#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// The same bits of each lane, cut into elements of another size. One size must divide the other.
Leaves recut(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> leaves, llvm::Type* element);

// Vectors of one length, joined, and a vector cut into `count` such.
llvm::Value* joinPieces(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> pieces);
Leaves cutIntoPieces(WideBuilder& builder, llvm::Value* whole, unsigned count);

// Between `count` vectors and one that holds all of lane 0's elements, then all of lane 1's, and so on.
llvm::Value* interleave(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> leaves);
Leaves deinterleave(WideBuilder& builder, llvm::Value* whole, unsigned count);

// The most elements of one lane that the two functions below move at once: a power of two, within 16 bytes.
unsigned chunkLength(WideBuilder& builder, llvm::Type* element, unsigned remaining);

// Between `count` vectors and a short vector (or a scalar) for each lane. They shuffle only within 128-bit segments,
// which is several times cheaper than what LLVM makes of a general shuffle without AVX-512.
Leaves transposeFromLanes(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> chunks);
Leaves transposeToLanes(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> leaves);

}  // namespace weft::compiler
