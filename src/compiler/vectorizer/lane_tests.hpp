// Questions about a condition over a whole gang, answered with scalar compares where the shapes allow.
#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// Whether the condition holds in some lane. Unlike the test below, this is exact.
llvm::Value* holdsInAnyLane(WideBuilder& builder, llvm::Value* condition);

// True only if the condition holds in every lane of `mask`, which may be null. It may be false even so.
llvm::Value* holdsInAllLanes(WideBuilder& builder, llvm::Value* condition, llvm::Value* mask);

}  // namespace weft::compiler
