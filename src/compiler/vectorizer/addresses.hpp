// Finds the cheapest way to say where each lane's access goes.
#pragma once

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// Lane i's address is base + index[i] * scale.
struct IndexedAddress {
  llvm::Value* base;
  llvm::Value* index;  // a vector of i32 wherever that is enough
  uint64_t scale;
  bool baseIsReadable = false;
  // The base may lie so far from the lanes that their indices wrap round from one to the next.
  bool mayWrap = false;

  llvm::Value* at(WideBuilder& builder, llvm::Value* laneIndex) const;
  llvm::Value* pointers(WideBuilder& builder) const { return at(builder, index); }
  // `areNear` says that the other indices are near one lane's, modulo 2^32. Returns whether their addresses are.
  llvm::Value* addressesAreNear(WideBuilder& builder, llvm::Value* areNear, llvm::Value* laneIndex) const;
};

class Addresses {
 public:
  explicit Addresses(WideBuilder& builder) : builder_(builder) {}

  // Lane 0's address, if the others surely follow it at the stride of the pointer's shape. Else null.
  llvm::Value* linearStart(llvm::Value* pointer);
  IndexedAddress indexed(llvm::Value* pointer);

  bool hasSlack(const llvm::Value* pointer) const { return factsOf(pointer).hasSlack; }
  unsigned offsetBits(const llvm::Value* pointer) const { return factsOf(pointer).offsetBits; }

  // Each lane's address as a scalar. Inactive lanes get one that is safe to read.
  Leaves readablePerLane(const IndexedAddress& address);

 private:
  ObjectFacts factsOf(const llvm::Value* pointer) const { return factsOfObject(*pointer, builder_.target().arguments); }
  llvm::Value* lowBits(llvm::Value* index, unsigned depth = 0);

  WideBuilder& builder_;
  // Accesses that differ only in their base share their scalar indices.
  llvm::DenseMap<std::pair<llvm::Value*, llvm::BasicBlock*>, Leaves> laneIndices_;
};

}  // namespace weft::compiler
