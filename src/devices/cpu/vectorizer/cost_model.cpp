#include "devices/cpu/vectorizer/cost_model.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "devices/cpu/vectorizer/access_pattern.hpp"
#include "devices/cpu/vectorizer/shape_analysis.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

constexpr unsigned kRegisterBits = 256;
constexpr unsigned kMaxWeighedDepth = 4;
// Generating code takes time in step with its size.
constexpr unsigned kMaxPairedInstructions = 250;
// Of the 16 registers, in pairs.
constexpr unsigned kMaxPairedCarriedValues = 4;

// The same attempt, again and again: it can only be waiting for someone else to act. A lane that waits for another
// lane of its own gang would wait for ever. A compare-and-swap that retries with a new value is not such a wait.
bool isWait(const Instruction& instruction, const Loop& loop) {
  return isa<AtomicCmpXchgInst, AtomicRMWInst>(instruction) && !instruction.use_empty() &&
         loop.hasLoopInvariantOperands(&instruction) &&
         (isa<AtomicCmpXchgInst>(instruction) ||
          cast<AtomicRMWInst>(instruction).getOperation() == AtomicRMWInst::Xchg);
}

}  // namespace

StringRef reasonToStayScalar(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  // In instructions for each work-item, were the short vectors kept or split.
  uint64_t wholeVectorWork = 0;
  uint64_t otherWork = 0;
  for (const BasicBlock& block : function) {
    const Loop* loop = loops.getLoopFor(&block);
    const uint64_t weight = uint64_t{1} << 3 * std::min(loops.getLoopDepth(&block), kMaxWeighedDepth);
    for (const Instruction& instruction : block) {
      if (loop && isWait(instruction, *loop)) return "it spins on a lock, which its neighbour in a vector might hold";
      if (!isa<BinaryOperator, IntrinsicInst>(instruction)) continue;
      const uint64_t bits = instruction.getType()->getPrimitiveSizeInBits();
      if (instruction.getType()->isVectorTy() && bits >= kRegisterBits &&
          cast<FixedVectorType>(instruction.getType())->getNumElements() >= 8)
        wholeVectorWork += weight * (bits / 32);
      else
        otherWork += weight;
    }
  }
  return wholeVectorWork > 4 * otherWork ? "its own vector types already fill the registers" : "";
}

bool gainsFromPairs(Function& function, const VectorTarget& target) {
  if (function.getInstructionCount() > kMaxPairedInstructions) return false;
  const ShapeAnalysis shapes(function, target);
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const BasicBlock& block : function) {
    const auto varies = [&](const PHINode& phi) { return !shapes.shapeOf(&phi).isLinear(); };
    if (loops.isLoopHeader(&block) && count_if(block.phis(), varies) > kMaxPairedCarriedValues) return false;
    for (const Instruction& instruction : block) {
      if (isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return false;
      if (instruction.getType()->isDoubleTy() && !shapes.isUniform(&instruction)) return false;
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      if (pointer && !shapes.isUniform(pointer) &&
          laneOrder(instruction, shapes.shapeOf(pointer)) != LaneOrder::Adjacent)
        return false;
    }
  }
  return true;
}

}  // namespace weft::cpu
