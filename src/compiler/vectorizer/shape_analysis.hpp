#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include "compiler/vectorizer/flow_graph.hpp"
#include "compiler/vectorizer/shape.hpp"

namespace weft::compiler {

// Where the lanes of a gang part ways, by node of a FlowGraph.
struct Divergence {
  // Its successors may each get some of the lanes. For a Leave node: lanes may leave the loop at different times.
  llvm::BitVector splits;
  // Lanes may arrive by different edges, or from different iterations.
  llvm::BitVector joins;
  // It may get only some of the lanes that ran its parent.
  llvm::BitVector narrows;
};

// Gives every value of a function its shape.
class ShapeAnalysis {
 public:
  using Given = llvm::DenseMap<const llvm::Value*, Shape>;

  // Follows divergent branches too.
  ShapeAnalysis(llvm::Function& function, const VectorTarget& target, const FlowGraph& graph)
      : ShapeAnalysis(function, target, &graph) {}
  // Every branch must be uniform.
  static ShapeAnalysis ofLinearized(llvm::Function& function, const VectorTarget& target);
  // For any control flow. It takes lanes that part to come together again with the same values, so it may guide a
  // choice between two ways that are both right, and nothing else.
  // The `given` instructions keep the shapes that they are given, to ask what another layout would do.
  static ShapeAnalysis estimate(llvm::Function& function, const VectorTarget& target, Given given = Given()) {
    return {function, target, nullptr, std::move(given)};
  }

  // Values made after the analysis count as uniform.
  Shape shapeOf(const llvm::Value* value) const;
  bool isUniform(const llvm::Value* value) const { return shapeOf(value).isUniform(); }
  const Divergence& divergence() const { return divergence_; }

 private:
  ShapeAnalysis(llvm::Function& function, const VectorTarget& target, const FlowGraph* graph, Given given = Given());

  void update(const llvm::Instruction& instruction);
  Shape shapeOfPhi(const llvm::PHINode& phi) const;
  void spreadSplit(unsigned source);
  void spreadLoopExits(const llvm::Loop& loop);
  void markJoin(unsigned node);

  VectorTarget target_;
  const FlowGraph* graph_;
  Given given_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::SetVector<const llvm::Instruction*> stale_;
  Divergence divergence_;
};

}  // namespace weft::compiler
