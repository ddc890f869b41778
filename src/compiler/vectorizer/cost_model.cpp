#include "compiler/vectorizer/cost_model.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/unroll_loops.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/barrier_loops.hpp"
#include "compiler/vectorizer/branch_spread.hpp"
#include "compiler/vectorizer/gang_cost.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kRegisterBits = 256;
constexpr unsigned kMaxWeighedDepth = 4;
constexpr uint64_t kMaxSplitSize = 600;
constexpr uint64_t kMaxSplitWords = 16;  // a register for each
constexpr uint64_t kMinWorkPerWordMoved = 4;
// In vector instructions. Generating code takes time in step with its size.
constexpr uint64_t kMaxPairedSize = 640;
constexpr uint64_t kMaxPairedSizeWithBarriers = 320;
constexpr unsigned kGatherBytes = 16;
// Each value that a loop carries takes two of the 16 vector registers.
constexpr unsigned kMaxPairedCarriedValues = 6;
// In a loop with this much arithmetic for each carried value, spilling them costs little.
constexpr unsigned kOperationsPerSpill = 7;

// The 32-bit words of a vector type that fills a register by itself. Zero for any other type.
uint64_t wholeVectorWords(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const uint64_t bits = type->getPrimitiveSizeInBits();
  return vector && bits >= kRegisterBits && vector->getNumElements() >= 8 ? bits / 32 : 0;
}

// Each iteration waits for the last one's results and for nothing else, so a second vector fills the gaps for free.
bool isBoundByLatency(const Loop& loop) {
  return loop.isInnermost() && all_of(loop.blocks(), [](const BasicBlock* block) {
           return none_of(*block, [](const Instruction& other) { return other.mayReadOrWriteMemory(); });
         });
}

}  // namespace

StringRef reasonToStayScalar(Function& function) {
  if (jumpsIntoBarrierLoop(function)) return "it jumps into a loop that has a barrier";
  if (!findCollectives(function).empty()) return "";  // emulating them would cost more than anything below
  if (branchesScatterLanes(function)) return "its branches send each work-item its own way";
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  // In instructions for each work-item, were the short vectors kept or split.
  uint64_t wholeVectorWork = 0;
  uint64_t otherWork = 0;
  uint64_t wholeVectorTraffic = 0;
  uint64_t splitSize = 0;
  for (const BasicBlock& block : function) {
    const uint64_t weight = uint64_t{1} << 3 * std::min(loops.getLoopDepth(&block), kMaxWeighedDepth);
    for (const Instruction& instruction : block) {
      if (isa<LoadInst, StoreInst>(instruction))
        wholeVectorTraffic += weight * wholeVectorWords(getLoadStoreType(&instruction));
      if (!isa<BinaryOperator, IntrinsicInst>(instruction)) continue;
      const uint64_t words = wholeVectorWords(instruction.getType());
      wholeVectorWork += weight * words;
      otherWork += words == 0 ? weight : 0;
      splitSize += words <= kMaxSplitWords ? words : kMaxSplitSize + 1;
    }
  }
  // Once a short vector is split, each component is a dependency chain of its own, which hides latency. That pays if
  // there is little to transpose.
  const bool gainsFromSplitting =
      splitSize <= kMaxSplitSize && wholeVectorWork >= kMinWorkPerWordMoved * wholeVectorTraffic;
  return wholeVectorWork > 4 * otherWork && !gainsFromSplitting ? "its own vector types already fill the registers"
                                                                : "";
}

bool gainsFromPairs(Function& function, const VectorTarget& target) {
  uint64_t size = function.getInstructionCount() / 2;
  if (size > kMaxPairedSize) return false;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  // Sixteen lanes already share the scalar work well enough.
  if (target.hasMaskRegisters &&
      none_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return isBoundByLatency(*loop); }))
    return false;
  const ShapeAnalysis shapes = shapesInLayout(function, target, target.lanes);
  const auto isVector = [&](const Instruction& instruction) { return !shapes.shapeOf(&instruction).isExact(); };
  const auto operationsIn = [&](const Loop& loop) {
    size_t count = 0;
    for (const BasicBlock* block : loop.blocks()) count += count_if(*block, isVector);
    return count;
  };
  for (const BasicBlock& block : function) {
    const size_t carried = loops.isLoopHeader(&block) ? count_if(block.phis(), isVector) : 0;
    if (carried > kMaxPairedCarriedValues && carried * kOperationsPerSpill > operationsIn(*loops.getLoopFor(&block)))
      return false;
    for (const Instruction& instruction : block) {
      if (isa<AllocaInst, MemIntrinsic>(instruction)) return false;
      size += isVector(instruction);
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      if (!pointer || laneOrder(instruction, shapes.shapeOf(pointer)) != LaneOrder::Apart) continue;
      // Lanes at a fixed stride are that many streams through the cache.
      if (shapes.shapeOf(pointer).hasScalar() && std::abs(shapes.shapeOf(pointer).stride) >= kCacheLineBytes)
        return false;
      size += kGatherSize * divideCeil(accessBytes(instruction), kGatherBytes);
    }
  }
  return size <= (findMarkers(function, Marker::Barrier).empty() ? kMaxPairedSize : kMaxPairedSizeWithBarriers);
}

}  // namespace weft::compiler
