// Describes where and when each access may be made, so that the runtime can leave out those that cannot race.
#pragma once

#include "compiler/instrument/check_images.hpp"
#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// Fills in CheckTables::indices, and each site's index and bounds. Run before the accesses are guarded.
void describeIndices(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations,
                     llvm::ArrayRef<ImageCall> imageCalls);

// Fills in CheckTables::intervals.
void findBarrierIntervals(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace weft::compiler
