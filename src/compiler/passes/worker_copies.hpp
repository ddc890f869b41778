// Lets a worker keep its atomic updates of a buffer in a copy of its own. See abi/updated_buffer.hpp.
#pragma once

#include "abi/requests.hpp"

namespace llvm {
class AtomicRMWInst;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Finds the buffers that allow it, and lists them in `traits`. Only a launch knows whether a copy pays, so each of
// their updates becomes a branch on WorkContext::copiedBuffers, between itself and an update of the worker's copy.
void allowWorkerCopies(llvm::Function& entry, const KernelInfo& kernel, VariantTraits& traits);

// Such an update stays an atomic until the code is widened, because two lanes may have the same address.
bool updatesWorkerCopy(const llvm::AtomicRMWInst& update);

// Whether no other thread can touch the memory, so that a plain load and store will do.
bool isUncontended(const llvm::AtomicRMWInst& update);

}  // namespace weft::compiler
