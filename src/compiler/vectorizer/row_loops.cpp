#include "compiler/vectorizer/row_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/unroll_loops.hpp"
#include "compiler/passes/work_item_functions.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kOutlinedName = "weft.row";
constexpr int64_t kChunkBytes = 16;
constexpr unsigned kMaxUnrollCount = 4;
constexpr unsigned kMaxUnrolledSize = 400;
constexpr unsigned kMaxTinyLoopSize = 24;
// With more arithmetic than this for each access, vectors pay for their gathers.
constexpr unsigned kLightOperationsPerAccess = 4;

struct Survey {
  unsigned size = 0;
  unsigned operations = 0;
  unsigned accesses = 0;
  int64_t rowStep = 0;  // the least, in bytes

  bool spansLanes = false;  // some access is contiguous across lanes
  bool gathers = false;     // some access is scattered along the row too
  bool mustStay = false;    // in its function
  bool hasBarrier = false;
  bool retries = false;        // a compare-and-swap, which only one lane of a vector could win in each iteration
  bool carriesValues = false;  // from one iteration to the next, in an order that matters
  bool diverges = false;
};

void surveyAccess(Survey& survey, Instruction& access, const Loop& loop, const ShapeAnalysis& shapes) {
  Value* pointer = getLoadStorePointerOperand(&access);
  const LaneOrder order = laneOrder(access, shapes.shapeOf(pointer));
  const bool isPrivate = getLoadStoreAddressSpace(&access) == kPrivateSpace;
  survey.spansLanes |= order == LaneOrder::Adjacent && !(isa<LoadInst>(access) && loop.isLoopInvariant(pointer));
  survey.mustStay |= isPrivate;
  if (order != LaneOrder::Apart || isPrivate) return;
  ++survey.accesses;
  const int64_t step = std::abs(int64_t{lowAddressOf(access).stepIn(loop).value_or(0)});
  if (step == 0 || step > 2 * kChunkBytes) {
    survey.gathers = true;
    return;
  }
  survey.rowStep = survey.rowStep == 0 ? step : std::min(survey.rowStep, step);
}

bool isOrderless(PHINode& phi, Loop& loop) {
  RecurrenceDescriptor reduction;
  return inductionStep(&phi, loop) ||
         (RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction) && !reduction.hasExactFPMath());
}

Survey surveyLoop(Loop& loop, const ShapeAnalysis& shapes) {
  Survey survey;

  for (BasicBlock* block : loop.blocks()) {
    survey.diverges |= loop.isLoopExiting(block) && !shapes.isUniform(block->getTerminator());
    for (Instruction& instruction : *block) {
      ++survey.size;
      survey.hasBarrier |= markerOf(instruction) == Marker::Barrier || isCollective(instruction);
      survey.retries |= isa<AtomicCmpXchgInst>(instruction);
      if (isa<LoadInst, StoreInst>(instruction))
        surveyAccess(survey, instruction, loop, shapes);
      else if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))
        survey.mustStay |= !isLaneIndependent(cast<CallInst>(instruction));
      else if (isa<BinaryOperator, SelectInst, IntrinsicInst>(instruction))
        survey.operations += !shapes.isUniform(&instruction);
    }
  }
  if (survey.rowStep != 0)
    survey.carriesValues = !all_of(loop.getHeader()->phis(), [&](PHINode& phi) { return isOrderless(phi, loop); });
  return survey;
}

bool hasPlainForm(const Loop& loop) {
  return loop.isInnermost() && loop.isLoopSimplifyForm() && loop.getUniqueExitBlock();
}

bool isBetterLaneByLane(const Survey& survey) {
  if (survey.mustStay) return false;
  if (survey.retries) return survey.diverges;
  return survey.rowStep != 0 && !survey.spansLanes &&
         survey.operations <= kLightOperationsPerAccess * survey.accesses &&
         (survey.diverges || (!survey.gathers && !survey.carriesValues));
}

// The function takes what the loop reads, and returns a struct of what its exit block's phis hold.
Function* outline(const Loop& loop) {
  BasicBlock* before = loop.getLoopPreheader();
  BasicBlock* exit = loop.getUniqueExitBlock();
  Function& caller = *before->getParent();
  BasicBlock* rest = exit->splitBasicBlock(exit->getFirstNonPHIIt());
  SmallSetVector<BasicBlock*, 8> blocks(loop.block_begin(), loop.block_end());
  blocks.insert(exit);
  const auto isInside = [&](Value* value) { return blocks.contains(cast<Instruction>(value)->getParent()); };

  SmallSetVector<Value*, 8> inputs;
  for (BasicBlock* block : blocks)
    for (Instruction& instruction : *block)
      for (Value* operand : instruction.operands())
        if (isa<Argument>(operand) || (isa<Instruction>(operand) && !isInside(operand))) inputs.insert(operand);
  const SmallVector<Value*> outputs(make_pointer_range(exit->phis()));
  const auto typesOf = [](ArrayRef<Value*> values) { return map_to_vector(values, std::mem_fn(&Value::getType)); };
  Type* resultType = StructType::get(caller.getContext(), typesOf(outputs));
  Function* callee = Function::Create(FunctionType::get(resultType, typesOf(inputs.getArrayRef()), false),
                                      Function::InternalLinkage, kOutlinedName, caller.getParent());
  callee->addFnAttrs(AttrBuilder(caller.getContext(), caller.getAttributes().getFnAttrs()));

  IRBuilder<> builder(before->getTerminator());
  Value* call = builder.CreateCall(callee, inputs.getArrayRef());
  for (const auto [index, output] : enumerate(outputs))
    output->replaceAllUsesWith(builder.CreateExtractValue(call, index));
  before->getTerminator()->setSuccessor(0, rest);
  for (Argument& parameter : callee->args())
    inputs[parameter.getArgNo()]->replaceUsesWithIf(&parameter, [&](Use& use) { return isInside(use.getUser()); });

  BasicBlock* start = BasicBlock::Create(caller.getContext(), "row", callee);
  BranchInst::Create(loop.getHeader(), start);
  loop.getHeader()->replacePhiUsesWith(before, start);
  for (BasicBlock* block : blocks) callee->splice(callee->end(), &caller, block->getIterator());
  exit->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(exit);
  Value* result = PoisonValue::get(resultType);
  for (const auto [index, output] : enumerate(outputs)) result = builder.CreateInsertValue(result, output, index);
  builder.CreateRet(result);
  resolveForOneLane(*callee);
  return callee;
}

}  // namespace

RowLoops prepareRowLoops(Function& function, FunctionAnalysisManager& analyses, const VectorTarget& target) {
  RowLoops result;
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty()) return result;
  const auto shapes = ShapeAnalysis::estimate(function, target);
  SmallVector<Loop*> toOutline;
  SmallVector<std::tuple<Loop*, unsigned, Leftover>> toUnroll;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!hasPlainForm(*loop)) continue;
    const Survey survey = surveyLoop(*loop, shapes);
    const unsigned count = survey.rowStep == 0 || survey.hasBarrier
                               ? 1
                               : std::min<unsigned>(bit_floor<uint64_t>(kChunkBytes / survey.rowStep), kMaxUnrollCount);
    if (isBetterLaneByLane(survey)) {
      toOutline.push_back(loop);
      // It will stay scalar, and a CPU takes at most one branch in a cycle.
      if (survey.carriesValues && survey.size <= kMaxTinyLoopSize) toUnroll.emplace_back(loop, 2, Leftover::ExitTests);
    } else if (!survey.diverges && loop->getNumBlocks() == 1 && count > 1 && survey.size * count <= kMaxUnrolledSize) {
      toUnroll.emplace_back(loop, count, Leftover::SecondLoop);
    }
  }
  // First, because unrolling keeps the analyses up to date and outlining does not.
  for (const auto& [loop, count, leftover] : toUnroll) result.unrolled |= unrollBy(*loop, count, leftover, analyses);
  // Unrolling deletes a loop of few enough iterations.
  const SmallPtrSet<Loop*, 8> left(from_range, loops.getLoopsInPreorder());
  erase_if(toOutline, [&](Loop* loop) { return !left.contains(loop) || !hasPlainForm(*loop); });
  for (Loop* loop : toOutline) result.outlined.push_back(outline(*loop));
  return result;
}

bool isRowLoop(const Instruction& call) {
  return isa<CallInst>(call) && cast<CallInst>(call).getCalledOperand()->getName().starts_with(kOutlinedName);
}

void inlineRowLoop(Function& outlined) {
  for (User* call : make_early_inc_range(outlined.users())) {
    InlineFunctionInfo info;
    InlineFunction(*cast<CallInst>(call), info);
  }
  outlined.eraseFromParent();
}

}  // namespace weft::compiler
