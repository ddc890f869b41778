#include "compiler/vectorizer/expose_shapes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

void exposeShapes(Function& function, const VectorTarget& target) {
  std::optional<ShapeAnalysis> shapes;
  SmallVector<std::pair<Instruction*, Value*>> replacements;
  for (Instruction& masked : instructions(function)) {
    Value* source = nullptr;
    const APInt* shift = nullptr;
    const APInt* mask = nullptr;
    if (!masked.getType()->isIntegerTy() ||
        !match(&masked, m_And(m_LShr(m_Value(source), m_APInt(shift)), m_APInt(mask))))
      continue;
    const unsigned zeros = mask->countr_zero();
    const uint64_t wholeShift = shift->getLimitedValue(UINT8_MAX) + zeros;
    if (zeros == 0 || wholeShift >= mask->getBitWidth()) continue;
    if (!shapes) shapes.emplace(ShapeAnalysis::estimate(function, target));
    const Shape shape = shapes->shapeOf(source);
    if (!shape.staysInBlock(target.width, wholeShift + 1)) continue;
    IRBuilder<> builder(&masked);
    Value* kept = builder.CreateAnd(builder.CreateLShr(source, wholeShift), mask->lshr(zeros));
    replacements.emplace_back(&masked, builder.CreateShl(kept, zeros));
  }
  for (const auto& [masked, replacement] : replacements) masked->replaceAllUsesWith(replacement);
}

}  // namespace weft::compiler
