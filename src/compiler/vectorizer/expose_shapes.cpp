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
    const auto shifted = m_LShr(m_Value(source), m_APInt(shift));
    if (!masked.getType()->isIntegerTy() ||
        !match(&masked, m_CombineOr(m_And(shifted, m_APInt(mask)), m_Or(shifted, m_APInt(mask)))))
      continue;
    const bool sets = masked.getOpcode() == Instruction::Or;
    const unsigned fixedBits = sets ? mask->countr_one() : mask->countr_zero();
    const uint64_t wholeShift = shift->getLimitedValue(UINT8_MAX) + fixedBits;
    if (fixedBits == 0 || wholeShift >= mask->getBitWidth()) continue;
    if (!shapes) shapes.emplace(ShapeAnalysis::estimate(function, target));
    const Shape shape = shapes->shapeOf(source);
    if (!shape.staysInBlock(target.width, wholeShift + 1)) continue;
    IRBuilder<> builder(&masked);
    Value* cleared = builder.CreateShl(builder.CreateLShr(source, wholeShift), fixedBits);
    replacements.emplace_back(&masked, sets ? builder.CreateOr(cleared, *mask) : builder.CreateAnd(cleared, *mask));
  }
  for (const auto& [masked, replacement] : replacements) masked->replaceAllUsesWith(replacement);
}

}  // namespace weft::compiler
