#include "compiler/vectorizer/refill.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <cmath>

#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/memory_model.hpp"
#include "compiler/passes/work_item_functions.hpp"
#include "compiler/vectorizer/gang_cost.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// The mean length assumed for a loop that ends by chance. The longest of n such runs is about ln(n) + 0.6 times the
// mean.
constexpr double kMeanIterations = 12;
constexpr double kCyclesPerRefill = 25;
// Demoting values to memory and back takes more than linear time.
constexpr size_t kMaxInstructions = 20'000;

bool isPlaceInRow(const Instruction& instruction, unsigned dimension) {
  const Marker marker = markerOf(instruction);
  return marker == Marker::Lane ||
         (marker == Marker::Gang && cast<ConstantInt>(instruction.getOperand(0))->equalsInt(dimension));
}

// What is the same for a whole row and safe to compute anywhere, in an order that defines each before its uses.
SetVector<Instruction*> findRowConstants(Function& entry, unsigned dimension) {
  SetVector<Instruction*> constants;
  for (BasicBlock* block : ReversePostOrderTraversal(&entry))
    for (Instruction& instruction : *block) {
      const bool isSafe = isa<AllocaInst>(instruction) || isLaunchConstant(instruction) ||
                          (!instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction));
      if (isSafe && !isPlaceInRow(instruction, dimension) && all_of(instruction.operand_values(), [&](Value* operand) {
            return !isa<Instruction>(operand) || constants.contains(cast<Instruction>(operand));
          }))
        constants.insert(&instruction);
    }
  return constants;
}

// Neighbours mostly take a like number of iterations, unless the loop's end depends on a generator of random numbers.
// Those mix the bits of an integer that the loop carries.
bool endsAtRandom(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SetVector<const Instruction*> sources(from_range,
                                        map_range(exiting, [](BasicBlock* block) { return block->getTerminator(); }));
  for (size_t next = 0; next < sources.size(); ++next)
    for (const Value* operand : sources[next]->operand_values())
      if (const auto* source = dyn_cast<Instruction>(operand); source && loop.contains(source)) sources.insert(source);
  const auto mixesBits = [](const Instruction* source) {
    if (source->getType()->getScalarSizeInBits() < 32) return false;
    if (source->getOpcode() == Instruction::Xor) return !isa<Constant>(source->getOperand(1));
    const auto* factor =
        source->getOpcode() == Instruction::Mul ? dyn_cast<ConstantInt>(source->getOperand(1)) : nullptr;
    return factor && factor->getValue().abs().getActiveBits() > 14 && factor->getValue()[0];
  };
  return any_of(sources, mixesBits);
}

bool diverges(const Loop& loop, const ShapeAnalysis& shapes) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const BasicBlock* block) { return !shapes.isUniform(block->getTerminator()); });
}

// The lanes are at different iterations of different work-items, so all that the loop takes in or carries varies.
ShapeAnalysis shapesWhenRefilled(Function& entry, const Loop& loop, const VectorTarget& target) {
  const SetVector<Instruction*> constants = findRowConstants(entry, target.lanes.dimension);
  ShapeAnalysis::Given given;
  for (Instruction& instruction : instructions(entry)) {
    const bool entersLoop =
        !loop.contains(&instruction) && !constants.contains(&instruction) &&
        any_of(instruction.users(), [&](const User* user) { return loop.contains(cast<Instruction>(user)); });
    if (entersLoop || isPlaceInRow(instruction, target.lanes.dimension) ||
        (isa<PHINode>(instruction) && instruction.getParent() == loop.getHeader()))
      given[&instruction] = Shape::varying();
  }
  return shapesInLayout(entry, target, target.lanes, std::move(given));
}

class Refiller {
 public:
  Refiller(Loop& loop, const VariantKey& key, unsigned width)
      : loop_(loop), entry_(*loop.getHeader()->getParent()), key_(key), width_(width), builder_(entry_.getContext()) {}

  void run() {
    const SetVector<Instruction*> constants = findRowConstants(entry_, key_.lanes.dimension);
    BasicBlock* start = &entry_.getEntryBlock();
    top_ = BasicBlock::Create(entry_.getContext(), "row", &entry_, start);
    BasicBlock* turn = newBlock("turn");
    builder_.SetInsertPoint(BranchInst::Create(turn, top_));
    for (Instruction* constant : constants) {
      constant->moveBefore(top_->getTerminator()->getIterator());
      constant->dropUBImplyingAttrsAndMetadata();
    }
    SmallVector<Instruction*> places;
    for (Instruction& instruction : instructions(entry_))
      if (isPlaceInRow(instruction, key_.lanes.dimension)) places.push_back(&instruction);
    startRow();
    for (Instruction* place : places) readPlace(*place);
    BranchInst::Create(start, turn);
    demoteWhatEntersLoop();

    turn->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(turn);
    builder_.CreateCondBr(builder_.CreateLoad(builder_.getInt1Ty(), isNew_), start, loop_.getHeader());
    closeLoop(*turn);
    DominatorTree dominators(entry_);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(entry_.getContext(), name, &entry_); }

  AllocaInst* newVariable(Value* initial) {
    AllocaInst* variable = builder_.CreateAlloca(initial->getType());
    builder_.CreateStore(initial, variable);
    return variable;
  }

  void startRow() {
    variables_.push_back(place_ = newVariable(createMarker(builder_, Marker::Lane)));
    variables_.push_back(isNew_ = newVariable(builder_.getTrue()));
    markTemporary(*(nextPlace_ = newVariable(builder_.getInt32(width_))));  // so that the lanes share it
    rowLength_ = boxExtent(builder_, key_, key_.lanes.dimension);
  }

  // The ids were lowered for a gang that starts at a multiple of the width.
  void readPlace(Instruction& marker) {
    IRBuilder<> builder(&marker);
    const uint32_t laneBits = width_ - 1;
    marker.replaceAllUsesWith(builder.CreateAnd(builder.CreateLoad(builder.getInt32Ty(), place_),
                                                markerOf(marker) == Marker::Lane ? laneBits : ~laneBits));
    marker.eraseFromParent();
  }

  // The start of a work-item will no longer dominate the loop.
  void demoteWhatEntersLoop() {
    BasicBlock* header = loop_.getHeader();
    const DominatorTree dominators(entry_);
    for (PHINode& phi : make_early_inc_range(header->phis()))
      if (AllocaInst* variable = DemotePHIToStack(&phi)) variables_.push_back(variable);
    SmallVector<Instruction*> values;
    for (const DomTreeNode* node = dominators.getNode(header)->getIDom(); node->getBlock() != top_;
         node = node->getIDom())
      for (Instruction& value : *node->getBlock())
        if (value.isUsedOutsideOfBlock(value.getParent())) values.push_back(&value);
    for (Instruction* value : values) variables_.push_back(DemoteRegToStack(*value));
    builder_.SetInsertPoint(top_->getTerminator());
    forgetWorkItem();
  }

  void closeLoop(BasicBlock& turn) {
    SmallVector<BasicBlock*> returns;
    for (BasicBlock& block : entry_)
      if (isa<ReturnInst>(block.getTerminator())) returns.push_back(&block);
    // With two back edges, LLVM would make an inner loop of the one that only repeats.
    BasicBlock* latch = BranchInst::Create(&turn, newBlock("turn.done"))->getParent();
    BasicBlock* again = newBlock("again");
    loop_.getLoopLatch()->getTerminator()->replaceSuccessorWith(loop_.getHeader(), again);
    builder_.SetInsertPoint(again);
    builder_.CreateStore(builder_.getFalse(), isNew_);
    builder_.CreateBr(latch);

    BasicBlock* done = newBlock("item.done");
    for (BasicBlock* block : returns) ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(done));
    builder_.SetInsertPoint(done);
    forgetWorkItem();
    Value* place =
        builder_.CreateAtomicRMW(AtomicRMWInst::Add, nextPlace_, builder_.getInt32(1), {}, AtomicOrdering::Monotonic);
    builder_.CreateStore(place, place_);
    builder_.CreateStore(builder_.getTrue(), isNew_);
    BasicBlock* exit = newBlock("row.done");
    builder_.CreateCondBr(builder_.CreateICmpSLT(place, rowLength_), latch, exit);
    ReturnInst::Create(entry_.getContext(), exit);
  }

  // A lane that starts anew sets these before it reads them, so they need not be kept.
  void forgetWorkItem() {
    for (AllocaInst* variable : drop_begin(variables_, 2))
      builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
  }

  Loop& loop_;
  Function& entry_;
  const VariantKey& key_;
  unsigned width_;
  IRBuilder<> builder_;
  BasicBlock* top_ = nullptr;
  AllocaInst* place_ = nullptr;  // of the lane's work-item, in the row
  AllocaInst* isNew_ = nullptr;
  AllocaInst* nextPlace_ = nullptr;
  Value* rowLength_ = nullptr;
  SmallVector<AllocaInst*> variables_;
};

}  // namespace

RefillEstimate estimateRefill(Function& entry, FunctionAnalysisManager& analyses, const VectorTarget& target) {
  const auto& loops = analyses.getResult<LoopAnalysis>(entry);
  if (loops.empty() || entry.getInstructionCount() > kMaxInstructions || !findMarkers(entry, Marker::Barrier).empty())
    return {};
  const ShapeAnalysis shapes = shapesInLayout(entry, target, target.lanes);
  if (none_of(loops, [&](const Loop* loop) { return diverges(*loop, shapes); })) return {};
  const Frequencies frequencies(entry, analyses, shapes);
  // The cycles of one iteration, and of all that lies outside the loop.
  const auto cyclesOf = [&](const Loop& loop, const ShapeAnalysis& used) {
    std::pair<double, double> cycles;
    for (const BasicBlock& block : entry)
      (loop.contains(&block) ? cycles.first : cycles.second) +=
          costOf(block, used, target).cycles * frequencies.of(block, used, target.width);
    cycles.first /= frequencies.of(*loop.getHeader(), used, target.width);
    return cycles;
  };

  RefillEstimate best;
  for (Loop* loop : loops) {
    if (!loop->isLoopSimplifyForm() || !diverges(*loop, shapes)) continue;
    const auto [iteration, rest] = cyclesOf(*loop, shapes);
    const double cycles = (iteration * kMeanIterations * (std::log(target.width) + 0.6) + rest) / target.width;
    if (cycles > best.cyclesWaiting) best = {loop, endsAtRandom(*loop), cycles};
  }
  if (!best.loop) return {};
  const auto [iteration, rest] = cyclesOf(*best.loop, shapesWhenRefilled(entry, *best.loop, target));
  const double someLaneEnds = 1 - std::pow(1 - 1 / kMeanIterations, target.width);
  best.cyclesRefilled = (iteration + someLaneEnds * (rest + kCyclesPerRefill)) * kMeanIterations / target.width;
  return best;
}

void refillLanes(Loop& loop, const VariantKey& key, unsigned width) { Refiller(loop, key, width).run(); }

}  // namespace weft::compiler
