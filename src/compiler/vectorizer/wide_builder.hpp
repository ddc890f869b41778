#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {

// A value for all lanes: one vector for each scalar in it. A float4 has four, and so has a struct of four fields.
using Leaves = llvm::SmallVector<llvm::Value*, 4>;

llvm::SmallVector<llvm::Type*, 4> leafTypes(llvm::Type* type);
// A vector of i1 or i24 is packed in memory, so its lanes have addresses only in a wider type.
llvm::Type* addressable(llvm::Type* type);

// A vector's elements in memory, perhaps narrower than they are in the vector.
struct LaneArray {
  llvm::Value* start;
  llvm::Type* stored;
  llvm::Type* element;
  bool isSigned = false;
};

// Emits vector code in the place of scalar code, and remembers what stands for what.
//
// A uniform value stays as it is. A linear one stays too and means lane 0. Only the others have vectors on record.
class WideBuilder : public llvm::IRBuilder<> {
 public:
  WideBuilder(llvm::Function& function, const ShapeAnalysis& shapes, const VectorTarget& target);

  const VectorTarget& target() const { return target_; }
  unsigned width() const { return target_.width; }
  Shape shapeOf(const llvm::Value* value) const { return shapes_.shapeOf(value); }
  bool isUniform(const llvm::Value* value) const { return shapes_.isUniform(value); }

  // Starts on the code for one scalar block, in which all lanes run until it says otherwise.
  void startBlock() {
    mask_ = nullptr;
    isRare_ = false;
  }
  // Starts on the code for one scalar instruction. Temporaries of the one before are free again.
  void startAt(llvm::Instruction& instruction);

  // The scalar i1 that says which lanes run, or null if all do. Code that touches memory has at least one.
  llvm::Value* mask() const { return mask_; }
  void setMask(llvm::Value* mask) { mask_ = mask && !isUniform(mask) ? mask : nullptr; }

  // In a block that seldom runs, small code matters more than fast code.
  bool isRare() const { return isRare_; }
  void markRare() { isRare_ = true; }

  void define(llvm::Value* scalar, Leaves leaves) { leaves_[scalar] = std::move(leaves); }
  Leaves leavesOf(llvm::Value* scalar);
  // For a short vector that stays in memory order. Any other has no pieces.
  void definePieces(llvm::Value* scalar, Leaves pieces) { pieces_[scalar] = std::move(pieces); }
  Leaves piecesOf(llvm::Value* scalar) const { return pieces_.lookup(scalar); }
  llvm::Value* vectorOf(llvm::Value* scalar) { return leavesOf(scalar).front(); }

  llvm::FixedVectorType* wide(llvm::Type* type) const { return llvm::FixedVectorType::get(type, width()); }
  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(width(), scalar); }
  // <0, stride, 2 * stride, ...>
  llvm::Constant* steps(llvm::Type* type, int64_t stride) const;
  // A vector of i1 as an i32 with a bit for each lane.
  llvm::Value* laneBits(llvm::Value* vector);

  Leaves splitIntoLeaves(llvm::Value* scalar);
  llvm::Value* joinLeaves(llvm::Type* type, llvm::ArrayRef<llvm::Value*> leaves);

  // Stack space for one vector.
  llvm::Value* newTemporary();
  // Single lanes are cheaper to load than to extract: from where the vector came if that cannot change, or else from a
  // temporary.
  LaneArray toMemory(llvm::Value* vector);
  llvm::Value* loadLane(const LaneArray& array, llvm::Value* lane);

  // Gives the inactive lanes the first active lane's value.
  llvm::Value* fillInactive(llvm::Value* vector);

  enum class Walk : uint8_t {
    Unrolled,  // if all lanes are active
    Sparse,    // from one active lane to the next
    Dense,     // over all lanes, so that each iteration can start without waiting for a bit scan
  };
  // Emits `body` for each active lane in rising order.
  void forEachLane(Walk walk, llvm::function_ref<void(llvm::Value* lane)> body);
  // The same, where each lane makes new values from those that the lane before made. Returns the last ones.
  Leaves foldLanes(Walk walk, Leaves initial, llvm::function_ref<Leaves(llvm::Value* lane, Leaves values)> body);

  // Emits a branch with a likely and an unlikely side, and merges their results.
  Leaves choose(llvm::Value* condition, llvm::function_ref<Leaves()> likely, llvm::function_ref<Leaves()> unlikely);

 private:
  // Ends the current block at the insertion point, without a terminator, and returns the block that holds the rest.
  llvm::BasicBlock* splitHere();
  // A phi for each pair of values.
  Leaves merge(llvm::ArrayRef<llvm::Value*> first, llvm::BasicBlock* firstEnd, llvm::ArrayRef<llvm::Value*> second,
               llvm::BasicBlock* secondEnd);

  const ShapeAnalysis& shapes_;
  const VectorTarget& target_;
  llvm::Function& function_;
  llvm::Value* mask_ = nullptr;
  bool isRare_ = false;
  llvm::DenseMap<llvm::Value*, Leaves> leaves_;
  llvm::DenseMap<llvm::Value*, Leaves> pieces_;
  // Vectors made from scalars or from pieces, which only the block that made them may use again.
  llvm::DenseMap<std::pair<llvm::Value*, llvm::BasicBlock*>, Leaves> broadcasts_;
  llvm::SmallVector<llvm::AllocaInst*> temporaries_;
  unsigned usedTemporaries_ = 0;
};

}  // namespace weft::compiler
