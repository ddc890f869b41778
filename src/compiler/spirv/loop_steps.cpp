#include "compiler/spirv/loop_steps.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler::spirv {
namespace {

using namespace llvm::PatternMatch;

// Whether the use is a phi's, on an edge that is taken only for counters to which the step can be added.
bool isGuarded(const llvm::Use& use, const llvm::Value* counter, const llvm::APInt& step) {
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  llvm::CmpPredicate test;
  const llvm::APInt* bound = nullptr;
  llvm::BasicBlock* ifTrue = nullptr;
  llvm::BasicBlock* ifFalse = nullptr;
  if (!phi ||
      !match(phi->getIncomingBlock(use)->getTerminator(),
             m_Br(m_ICmp(test, m_Specific(counter), m_APInt(bound)), ifTrue, ifFalse)) ||
      ifTrue == ifFalse)
    return false;
  const llvm::ConstantRange passing = llvm::ConstantRange::makeExactICmpRegion(test, *bound);
  return llvm::ConstantRange::makeExactNoWrapRegion(llvm::Instruction::Add, step,
                                                    llvm::OverflowingBinaryOperator::NoSignedWrap)
      .contains(ifTrue == phi->getParent() ? passing : passing.inverse());
}

// Clang's back end tests `(counter + step) - step` where the source tests the counter.
void cancelStepsBack(llvm::Function& function) {
  for (llvm::Instruction& sum : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value* counter = nullptr;
    const llvm::APInt* step = nullptr;
    const llvm::APInt* back = nullptr;
    if (!match(&sum, m_Add(m_Add(m_Value(counter), m_APInt(step)), m_APInt(back))) || *step != -*back) continue;
    sum.replaceAllUsesWith(counter);
    sum.eraseFromParent();
  }
}

}  // namespace

void markStepsThatCannotWrap(llvm::Function& function) {
  cancelStepsBack(function);
  for (llvm::Instruction& next : llvm::instructions(function)) {
    llvm::Value* counter = nullptr;
    const llvm::APInt* step = nullptr;
    if (match(&next, m_Add(m_Value(counter), m_APInt(step))) &&
        llvm::all_of(next.uses(), [&](const llvm::Use& use) { return isGuarded(use, counter, *step); }))
      next.setHasNoSignedWrap();
  }
}

}  // namespace weft::compiler::spirv
