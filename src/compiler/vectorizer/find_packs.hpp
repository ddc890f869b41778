// Finds the scalar instructions that do the same to each component of a short vector.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>

#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {

// One instruction for each component. They are alike, lie in one block, and none depends on another.
struct Pack {
  llvm::SmallVector<llvm::Instruction*, 4> members;
  llvm::Instruction* source = nullptr;  // the loaded vector, if the members only take it apart

  llvm::SmallVector<llvm::Value*, 4> operands(unsigned index) const;
  unsigned operandCount() const;
};

// Starts from the loads of short vectors, and follows their users for as long as those are alike.
class Packs {
 public:
  Packs(llvm::Function& function, const ShapeAnalysis& shapes);

  const std::deque<Pack>& all() const { return packs_; }
  const Pack* holding(const llvm::Value* member) const { return packOf_.lookup(member); }
  // The pack that has just these members, in this order.
  const Pack* find(llvm::ArrayRef<llvm::Value*> values) const;

 private:
  void measureDepths(const llvm::BasicBlock& block);
  void addLoad(llvm::Instruction& vector);
  void addUsers(const Pack& pack);
  void add(Pack pack);
  bool canJoin(const llvm::Instruction& candidate, const llvm::Instruction& first) const;
  unsigned likeness(const llvm::Instruction& candidate, const llvm::Instruction& first, unsigned component) const;

  const ShapeAnalysis& shapes_;
  std::deque<Pack> packs_;
  llvm::DenseMap<const llvm::Value*, const Pack*> packOf_;
  llvm::DenseMap<const llvm::Value*, unsigned> depths_;
};

// Whether a load or a store could move its short vectors without taking them apart.
bool canMoveInMemoryOrder(const llvm::Instruction& access, const ShapeAnalysis& shapes);

}  // namespace weft::compiler
