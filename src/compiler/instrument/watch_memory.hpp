// Tells the runtime of each access to memory that outlives a work-item, and follows unset bits through all memory.
#pragma once

#include "compiler/instrument/check_images.hpp"
#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// `decisions` are the branches and switches that the source has.
void watchMemory(CheckEmitter& emitter, PointerOrigins& origins, llvm::ArrayRef<MemoryOperation> operations,
                 llvm::ArrayRef<ImageCall> imageCalls, llvm::ArrayRef<llvm::WeakVH> decisions);

}  // namespace weft::compiler
