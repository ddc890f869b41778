#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// CPUs have no vector division of integers. This divides, or takes the remainder of, one leaf of `division`'s operands,
// and cannot trap in an inactive lane.
llvm::Value* divideLanes(WideBuilder& builder, const llvm::Instruction& division, llvm::Value* dividend,
                         llvm::Value* divisor);

}  // namespace weft::compiler
