// Loops in which each work-item walks along its own row of memory. Across lanes every access would be a gather.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Function;
class Instruction;
template <class IRUnit, class... Extra>
class AnalysisManager;
}  // namespace llvm

namespace weft::compiler {

struct RowLoops {
  bool unrolled = false;
  llvm::SmallVector<llvm::Function*, 1> outlined;
};

// Where all rows have one length, unrolls the loop, so that mergeAccesses can move 16 bytes of each row at once.
// A light loop whose rows differ in length, or whose iterations are independent, is moved to a function of its own
// instead, which each lane calls in turn and which can be vectorized along the row. So is a compare-and-swap loop. The
// loops must be in canonical form.
RowLoops prepareRowLoops(llvm::Function& function, llvm::AnalysisManager<llvm::Function>& analyses,
                         const VectorTarget& target);

bool isRowLoop(const llvm::Instruction& call);

// Undoes the outlining, once the caller is widened.
void inlineRowLoop(llvm::Function& outlined);

}  // namespace weft::compiler
