// Estimates how long a gang takes to run scalar code, given the shapes of its values. The unit is about one cycle.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/PassManager.h>

#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {

struct GangCost {
  double cycles = 0;
  double gathers = 0;  // and scatters

  void add(const GangCost& part, double times) {
    cycles += part.cycles * times;
    gathers += part.gathers * times;
  }
};

// The shapes of a function's values, were it vectorized for `target`. Its ids may be lowered for `current` lanes.
ShapeAnalysis shapesInLayout(llvm::Function& function, const VectorTarget& target, LaneLayout current,
                             ShapeAnalysis::Given given = ShapeAnalysis::Given());

GangCost costOf(const llvm::BasicBlock& block, const ShapeAnalysis& shapes, const VectorTarget& target);

// How often a work-item runs each block, by the look of the code.
class Frequencies {
 public:
  Frequencies(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, const ShapeAnalysis& shapes);

  // How often a gang runs it, which is whenever any of its lanes does.
  double of(const llvm::BasicBlock& block, const ShapeAnalysis& shapes, unsigned width) const;

 private:
  struct Block {
    double count = 1;
    // A test such as `id == 0` that leads to the block, and that few work-items pass.
    const llvm::Value* singlesOut = nullptr;
  };
  llvm::DenseMap<const llvm::BasicBlock*, Block> blocks_;
};

}  // namespace weft::compiler
