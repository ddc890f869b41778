#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

#include "abi/variant_key.hpp"

namespace weft::compiler {

// A nest of loops over the gangs of a box, with the lane dimension innermost.
class GangLoop {
 public:
  using Extents = std::array<llvm::Value*, 3>;

  // Opens the loops at the end of the builder's block, and leaves the builder in their body. No extent is zero.
  GangLoop(llvm::IRBuilderBase& builder, const VariantKey& key, unsigned width, const Extents& extents);

  // Ends the body at the end of the builder's block, and leaves the builder after the loops.
  void close(llvm::IRBuilderBase& builder);

  // What Marker::Gang stands for.
  llvm::Value* position(unsigned dimension) const { return positions_[dimension]; }
  // Counts the gangs from zero, as an i64.
  llvm::Value* index() const { return index_; }

 private:
  struct Level {
    llvm::PHINode* position;
    llvm::PHINode* index;
    llvm::Value* extent;
    unsigned step;
  };

  llvm::SmallVector<Level, 3> levels_;
  std::array<llvm::Value*, 3> positions_{};
  llvm::Value* index_;
};

}  // namespace weft::compiler
