// out-of-bounds and misaligned: tests before each access, and a way round the access if it is out of bounds.
#pragma once

#include <vector>

#include "compiler/instrument/provenance.hpp"

namespace weft::compiler {

struct MemoryAccess {
  llvm::WeakTrackingVH pointer;
  llvm::WeakTrackingVH bytes;  // i64
  uint64_t alignment;
  uint32_t site;
  Provenance provenance;

  unsigned space() const { return pointer->getType()->getPointerAddressSpace(); }
};

// A load, store, atomic, block copy or fill, or a call that makes or awaits an asynchronous copy.
struct MemoryOperation {
  llvm::Instruction* instruction;
  llvm::SmallVector<MemoryAccess, 2> accesses;  // a copy's target comes before its source
  llvm::Instruction* guard = nullptr;           // runs just before, even if the operation is then skipped
};

// Finds the operations, and records in the tables which objects they may write.
std::vector<MemoryOperation> findMemoryOperations(CheckEmitter& emitter, PointerOrigins& origins);

// A skipped operation gives zeros. With `forVectors` it is copied, so that a vector that is all in bounds needs no
// mask.
void guardOperations(CheckEmitter& emitter, PointerOrigins& origins, std::vector<MemoryOperation>& operations,
                     bool forVectors);

}  // namespace weft::compiler
