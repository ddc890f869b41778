// A store to a line that is not cached first reads it. When a launch writes more than the caches hold, streaming stores
// spare that read, and lose nothing, since the data would be evicted before anyone wanted it.
#pragma once

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Streams the whole-vector stores that a gang makes once, to global memory that the kernel does not read, where they
// are aligned. Returns whether there were any. Run it before the work-item loops are added.
bool streamStores(llvm::Function& entry, llvm::AAResults& aliasing);

// Streaming stores are not ordered with others, so the entry function must end with a fence.
void fenceStreams(llvm::Function& entry);

}  // namespace weft::compiler
