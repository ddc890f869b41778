// Reductions and scans across a vector. Vector code and emulated sub-groups both use these, so that reals are combined
// in the same order and give the same bits.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

// Gives each lane the value of the one `distance` below it. The lowest lanes get theirs from the vector `filler`.
llvm::Value* shiftLanesUp(llvm::IRBuilderBase& builder, llvm::Value* values, unsigned distance, llvm::Value* filler);

// What each lane gets from a Collective::Reduce or a Collective::Scan. `values` has the call's first operand for each
// lane and `cluster` a reduction's last. `active` says which lanes take part, or is null if all do.
llvm::Value* combineLanes(llvm::IRBuilderBase& builder, const llvm::CallInst& call, llvm::Value* values,
                          llvm::Value* cluster, llvm::Value* active);

}  // namespace weft::compiler
