// Packs a pointer's array into the 64 bits that the pointer has in private and local memory.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

struct Provenance;

// From its lowest bit, such a word has: the pointer's place in the array, the array's place in the object, which of
// the kernel's sizes the array has, the object, and a 1, which no address has. A pointer that does not fit this form
// is held only to its object.
class StoredArrays {
 public:
  StoredArrays() = default;
  // `sizes` are those of the arrays whose pointers the kernel may store.
  StoredArrays(llvm::SmallSetVector<llvm::Value*, 4> sizes, size_t objectCount);

  bool areStored() const { return !sizes_.empty(); }

  // `otherwise` if the pointer has no array, or does not fit.
  llvm::Value* pack(llvm::IRBuilderBase& builder, const Provenance& pointer, llvm::Value* otherwise) const;
  // `otherwise` if the word is not of this form.
  Provenance unpack(llvm::IRBuilderBase& builder, llvm::Value* word, const Provenance& otherwise) const;

 private:
  llvm::SmallSetVector<llvm::Value*, 4> sizes_;
};

}  // namespace weft::compiler
