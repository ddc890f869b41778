#include "compiler/target/guide_selection.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// In a vector that is wider than a register, a choice between a number and zero becomes a comparison and an `and`
// before it can become a maximum. A zero that cannot be seen is left alone until then.
void hideZero(Instruction& select) {
  Value* number = nullptr;
  if (!match(&select, m_Select(m_SpecificFCmp(FCmpInst::FCMP_OGT, m_Value(number), m_PosZeroFP()), m_Deferred(number),
                               m_PosZeroFP())))
    return;
  IRBuilder<> builder(&select);
  Value* zero = builder.CreateArithmeticFence(select.getOperand(2), select.getType());
  select.setOperand(0, builder.CreateFCmpOGT(number, zero));
  select.setOperand(2, zero);
}

template <class Word>
auto asHalf(const Word& word) {
  return m_BitCast(m_Trunc(word));
}

// One shuffle sorts both halves of the words, where two truncations take five.
void sortHalves(Instruction& conversion) {
  Value* words = nullptr;
  if (!match(&conversion, m_FPExt(asHalf(m_LShr(m_Value(words), m_SpecificInt(16))))) ||
      !words->getType()->isIntOrIntVectorTy(32))
    return;
  for (Instruction& other : *conversion.getParent()) {
    if (!match(&other, m_FPExt(asHalf(m_Specific(words))))) continue;
    IRBuilder<> builder(other.comesBefore(&conversion) ? &other : &conversion);
    const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
    SmallVector<int, 16> order = createStrideMask(0, 2, count);
    append_range(order, createStrideMask(1, 2, count));
    Value* sorted =
        builder.CreateShuffleVector(builder.CreateBitCast(words, FixedVectorType::get(builder.getInt16Ty(), 2 * count)), order);
    Type* fenced = FixedVectorType::get(builder.getFloatTy(), count);
    sorted = builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(sorted, fenced), fenced),
                                   FixedVectorType::get(builder.getHalfTy(), 2 * count));
    other.setOperand(0, builder.CreateShuffleVector(sorted, createSequentialMask(0, count, 0)));
    conversion.setOperand(0, builder.CreateShuffleVector(sorted, createSequentialMask(count, count, 0)));
    return;
  }
}

}  // namespace

void guideSelection(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.getType()->isVectorTy()) continue;
    hideZero(instruction);
    sortHalves(instruction);
  }
}

}  // namespace weft::compiler
