// Two idioms: the larger of a number and zero, and the two halves in a word made into floats.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/target/hide_from_selection.hpp"
#include "compiler/target/target.hpp"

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

// The words whose low halves this converts to floats, if it does.
Value* wordsConvertedBy(Instruction& conversion) {
  Value* words = nullptr;
  if (!match(&conversion, m_FPExt(m_BitCast(m_Trunc(m_Value(words)))))) return nullptr;
  Type* halves = conversion.getOperand(0)->getType();
  const bool isHalfOfEach = halves->isVectorTy() && halves->getScalarType()->isHalfTy() &&
                            words->getType() == halves->getWithNewType(Type::getInt32Ty(halves->getContext()));
  return isHalfOfEach ? words : nullptr;
}

// The conversions of the low halves of words, in one block.
using LowHalves = DenseMap<Value*, Instruction*>;

// One shuffle sorts both halves of the words, where two truncations take five.
void sortHalves(Instruction& conversion, const LowHalves& lowHalves) {
  Value* shifted = wordsConvertedBy(conversion);
  Value* words = nullptr;
  if (!shifted || !match(shifted, m_LShr(m_Value(words), m_SpecificInt(16)))) return;
  Instruction* low = lowHalves.lookup(words);
  if (!low) return;
  IRBuilder<> builder(low->comesBefore(&conversion) ? low : &conversion);
  const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
  SmallVector<int, 16> order = createStrideMask(0, 2, count);
  append_range(order, createStrideMask(1, 2, count));
  Value* shorts = builder.CreateBitCast(words, FixedVectorType::get(builder.getInt16Ty(), 2 * count));
  Value* sorted = builder.CreateBitCast(hideFromSelection(builder, builder.CreateShuffleVector(shorts, order)),
                                        FixedVectorType::get(builder.getHalfTy(), 2 * count));
  low->setOperand(0, builder.CreateShuffleVector(sorted, createSequentialMask(0, count, 0)));
  conversion.setOperand(0, builder.CreateShuffleVector(sorted, createSequentialMask(count, count, 0)));
}

}  // namespace

void guideSelection(Function& function) {
  for (BasicBlock& block : function) {
    LowHalves lowHalves;
    for (Instruction& instruction : block)
      if (Value* words = wordsConvertedBy(instruction)) lowHalves[words] = &instruction;
    for (Instruction& instruction : block) {
      if (!instruction.getType()->isVectorTy()) continue;
      hideZero(instruction);
      sortHalves(instruction, lowHalves);
    }
  }
}

}  // namespace weft::compiler
