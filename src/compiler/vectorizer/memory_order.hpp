// The short vectors of all lanes, side by side: all of lane 0's components, then all of lane 1's, and so on.
#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// Between that order and a vector for each component.
llvm::Value* toMemoryOrder(WideBuilder& builder, llvm::ArrayRef<llvm::Value*> leaves);
Leaves fromMemoryOrder(WideBuilder& builder, llvm::Value* whole);

// A short vector of the scalar code, in whichever order it was widened.
Leaves piecesOf(WideBuilder& builder, llvm::Value* scalar, unsigned count);

}  // namespace weft::compiler
