#include "compiler/passes/wrapping_indices.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace weft::compiler {
namespace {

using namespace llvm;

// Scalar evolution describes `i % 32` as a counter of five bits.
bool hasNarrowCounter(Value* value, const Loop& loop, ScalarEvolution& evolution) {
  return evolution.isSCEVable(value->getType()) && SCEVExprContains(evolution.getSCEV(value), [&](const SCEV* part) {
           const auto* counter = dyn_cast<SCEVAddRecExpr>(part);
           if (!counter || counter->getLoop() != &loop) return false;
           const uint64_t bits = evolution.getTypeSizeInBits(counter->getType());
           return bits != 32 && bits != 64;
         });
}

bool mayWrap(const Loop& loop, ScalarEvolution& evolution) {
  const auto isNarrow = [&](Value* value) { return hasNarrowCounter(value, loop, evolution); };
  if (ICmpInst* test = loop.getLatchCmpInst(); test && any_of(test->operand_values(), isNarrow)) return true;
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& step) { return isa<GetElementPtrInst>(step) && isNarrow(&step); });
  });
}

}  // namespace

void keepWrappingLoopsScalar(Function& function, FunctionAnalysisManager& analyses) {
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost() && mayWrap(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
}

}  // namespace weft::compiler
