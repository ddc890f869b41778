// Tells the runtime of barriers, and hands it the asynchronous copies, which it makes itself.
#pragma once

#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// The calls that make and await copies are deleted, so `operations` is of no use afterwards.
void watchGroup(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations, unsigned subGroupSize,
                bool countsArrivals);

// Why the runtime must hear from each work-item in turn, if it must. Run before any check has been added but those
// of watchOrdering.
llvm::StringRef reasonToFollowItems(const CheckEmitter& emitter);

// Whether some work-items of a group may not reach a barrier that others do. Ask before any check is added.
bool mayMissBarrier(llvm::Function& entry);

}  // namespace weft::compiler
