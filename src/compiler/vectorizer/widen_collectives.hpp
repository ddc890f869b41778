// Sub-groups as vector operations, for code in which each gang is one sub-group.
#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// Makes a work-item's place in its sub-group its lane, and lets accesses to memory move past all collectives but Meet.
void bindSubGroupsToGangs(llvm::Function& entry);

// A scalar if the call's shape is uniform, and else a vector. Null for Collective::Meet, as lanes run in step.
llvm::Value* widenCollective(WideBuilder& builder, llvm::CallInst& call);

}  // namespace weft::compiler
