#include "compiler/passes/unroll_loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// In instructions after unrolling.
constexpr uint64_t kTinyLoop = 260;
constexpr uint64_t kArrayLoop = 2500;
constexpr uint64_t kRequestedLoop = 8000;
// The most image reads that unrolling may bring a kernel to. Each has two paths, and takes the code generator some
// milliseconds.
constexpr uint64_t kMaxImageReads = 64;
constexpr size_t kMaxLookUpSources = 24;
// A longer array would not fit the registers anyway.
constexpr uint64_t kMaxRegisterArrayBytes = 512;

bool indexesSmallArray(const Instruction& instruction, const Loop& loop) {
  const auto* element = dyn_cast<GetElementPtrInst>(&instruction);
  if (!element || loop.hasLoopInvariantOperands(element)) return false;
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(element));
  return array && *array->getAllocationSize(array->getDataLayout()) <= kMaxRegisterArrayBytes;
}

// A load whose address owes something to another load will be a gather, which is far more than one instruction.
bool isLookUp(const Instruction& instruction, const Loop& loop) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load) return false;
  SmallVector<const Value*, 8> sources{load->getPointerOperand()};
  for (size_t next = 0; next < sources.size() && next < kMaxLookUpSources; ++next) {
    const auto* source = dyn_cast<Instruction>(sources[next]);
    if (!source || !loop.contains(source) || isa<CallInst>(source)) continue;
    if (isa<LoadInst>(source)) return true;
    append_range(sources, source->operand_values());
  }
  return false;
}

uint64_t imageReadsIn(const Loop& loop) {
  uint64_t reads = 0;
  for (const BasicBlock* block : loop.blocks())
    reads += count_if(*block, [](const Instruction& instruction) { return markerOf(instruction) == Marker::All; });
  return reads;
}

bool worthUnrolling(const Loop& loop, unsigned trips, bool makesTooManyReads) {
  const TransformationMode request = hasUnrollTransformation(&loop);
  if ((request & TM_Disable) != 0 && trips > 1) return false;
  if (makesTooManyReads && request != TM_ForcedByUser) return false;
  uint64_t size = 0;
  uint64_t lookUps = 0;
  bool hasBarrier = false;
  bool indexesArray = false;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      size += !isa<PHINode>(instruction);
      lookUps += isLookUp(instruction, loop);
      hasBarrier |= markerOf(instruction) == Marker::Barrier;
      indexesArray |= indexesSmallArray(instruction, loop);
    }
  if (!indexesArray) size += lookUps * kGatherSize;
  const uint64_t limit = hasBarrier                   ? 0
                         : request == TM_ForcedByUser ? (indexesArray ? kRequestedLoop : kArrayLoop)
                         : indexesArray               ? kArrayLoop
                                                      : kTinyLoop;
  return trips == 1 || size * trips <= limit;
}

}  // namespace

bool unrollLoops(Function& function, FunctionAnalysisManager& analyses) {
  auto& loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty()) return false;
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);

  bool changed = false;
  uint64_t reads = findMarkers(function, Marker::All).size();
  const auto outermostFirst = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outermostFirst)) {
    if (!loop->isLoopSimplifyForm()) continue;
    const unsigned trips = evolution.getSmallConstantTripCount(loop);
    if (trips == 0) continue;
    const uint64_t addedReads = imageReadsIn(*loop) * (trips - 1);
    if (!worthUnrolling(*loop, trips, addedReads > 0 && reads + addedReads > kMaxImageReads)) continue;
    changed |= unrollBy(*loop, trips, Leftover::ExitTests, analyses);
    reads += addedReads;
  }
  return changed;
}

bool unrollBy(Loop& loop, unsigned count, Leftover leftover, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const UnrollLoopOptions options{
      .Count = count,
      .Runtime = leftover == Leftover::SecondLoop && evolution.getSmallConstantTripMultiple(&loop) % count != 0,
      .AllowExpensiveTripCount = true};
  return UnrollLoop(&loop, options, &analyses.getResult<LoopAnalysis>(function), &evolution,
                    &analyses.getResult<DominatorTreeAnalysis>(function),
                    &analyses.getResult<AssumptionAnalysis>(function), &analyses.getResult<TargetIRAnalysis>(function),
                    &analyses.getResult<OptimizationRemarkEmitterAnalysis>(function),
                    /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
}

}  // namespace weft::compiler
