#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class AAResults;
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace weft::compiler {

// The pointer through which a load, a store, an atomic or a block move writes, or else reads. Null for all else.
const llvm::Value* accessedPointer(const llvm::Instruction& instruction);

// The pointer through which a load, an atomic or a block move reads. Null for all else.
const llvm::Value* readPointer(const llvm::Instruction& instruction);

// A set of whole objects, such as buffers and variables, that are written. It errs towards "may be written".
class WrittenMemory {
 public:
  // The attribute of a function whose key has `sharesWithHost`.
  static constexpr llvm::StringLiteral kSharesWithHost = "weft-shares-with-host";

  explicit WrittenMemory(llvm::AAResults& aliasing) : aliasing_(aliasing) {}
  // All that a function writes. Every work-item runs the same function, so nothing else changes during a launch, unless
  // the function shares memory with the host and has the means to synchronize with it.
  WrittenMemory(const llvm::Function& function, llvm::AAResults& aliasing);

  // Returns whether the set grew.
  bool add(const llvm::Value& pointer);
  bool mayInclude(const llvm::Value& pointer) const;

 private:
  llvm::AAResults& aliasing_;
  llvm::SmallSetVector<const llvm::Value*, 8> objects_;
  bool hostMayWrite_ = false;  // any global memory
};

// Marks the loads from shared memory that the kernel never writes. Only those may be repeated by later passes.
void markUnchangingLoads(llvm::Function& function, llvm::AAResults& aliasing);

}  // namespace weft::compiler
