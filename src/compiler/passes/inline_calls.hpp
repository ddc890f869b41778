#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Error.h>

#include <cstddef>
#include <cstdint>

namespace llvm {
class Function;
}

namespace weft::compiler {

// What the library's intrinsics (runtime/builtins/intrinsics.h) stand for in one variant.
struct BoundFacts {
  llvm::SmallDenseMap<uint64_t, uint32_t> wordAtSlot;  // by the slot's offset in the argument block
  uint32_t subGroupSize = 0;
  bool hasFma = false;
};

struct TooLarge : llvm::ErrorInfo<TooLarge, llvm::StringError> {
  static inline char ID = 0;
  explicit TooLarge(const llvm::Twine& reason) : ErrorInfo(reason, llvm::inconvertibleErrorCode()) {}
};

// Inlines every call in the entry function, but for those to `noinline` functions. It works from the top down and
// binds the facts as it meets them, so that a sampler is pruned to one format and mode while it is being copied.
// Calls can double a kernel's size at each level, so past `maxInstructions` it stops with a TooLarge.
llvm::Error inlineCalls(llvm::Function& entry, const BoundFacts& facts, size_t maxInstructions = size_t{1} << 22);

}  // namespace weft::compiler
