// Questions about a condition over a whole gang, answered with scalar compares where the shapes allow.
#pragma once

#include "devices/cpu/vectorizer/wide_builder.hpp"

namespace weft::cpu {

// Exact.
llvm::Value* holdsInAnyLane(WideBuilder& builder, llvm::Value* condition);

// True only if the condition holds in every lane of `mask`, which may be null. It may be false even so.
llvm::Value* holdsInAllLanes(WideBuilder& builder, llvm::Value* condition, llvm::Value* mask);

}  // namespace weft::cpu
