#include "compiler/vectorizer/gang_cost.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "compiler/analysis/address.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/access_pattern.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// In cycles. The ratios matter, and they are alike on the CPUs of the last ten years.
constexpr double kScalarOperation = 0.2;
constexpr double kVectorOperation = 0.4;  // for each register
constexpr double kVectorDivision = 4;
constexpr double kDivergentBranch = 2;
constexpr double kBarrier = 2;
constexpr double kVectorAccess = 0.7;
constexpr double kShuffle = 1;
constexpr double kTestOfGuess = 2.5;
constexpr double kLaneLoad = 0.9;  // of up to kChunkBytes
constexpr double kLaneStore = 1.5;
constexpr double kLaneCall = 4;
// Lanes that are far apart in global memory each need a line of the cache, and defeat the prefetchers.
constexpr double kFarLanes = 1.6;
constexpr int64_t kChunkBytes = 16;

constexpr double kUnknownTripCount = 12;
constexpr double kMaxTripCount = 1024;
constexpr double kBranchTaken = 0.8;
constexpr double kRareBlock = 1.0 / 16;
constexpr double kSingledOut = 1.0 / 64;

bool readsGroupId(const Instruction& instruction, unsigned dimension) {
  if (!isLaunchConstant(instruction)) return false;
  const Address address = Address::of(instruction.getOperand(0), instruction.getDataLayout());
  return address.root != argumentBlock(*instruction.getFunction()) &&
         std::cmp_equal(address.fixed, offsetof(WorkContext, groupId) + dimension * sizeof(uint64_t));
}

// Such memory has a copy for each lane, interleaved with the others.
bool belongsToLane(const Instruction& access, const VectorTarget& target) {
  const unsigned space = getLoadStoreAddressSpace(&access);
  return space == kPrivateSpace || (space == kLocalSpace && target.lanes.acrossGroups);
}

double registersFor(Type* type, const DataLayout& layout, const VectorTarget& target) {
  if (!type->isSized()) return 1;
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const uint64_t bytes = layout.getTypeStoreSize(type->getScalarType()) * target.width;
  return static_cast<double>(divideCeil(bytes, 4 * target.registerWords) * (vector ? vector->getNumElements() : 1));
}

GangCost costOfAccess(const Instruction& access, const ShapeAnalysis& shapes, const VectorTarget& target) {
  const Shape pointer = shapes.shapeOf(getLoadStorePointerOperand(&access));
  const double registers = registersFor(getLoadStoreType(&access), access.getDataLayout(), target);
  const int64_t bytes = accessBytes(access);
  const bool stores = isa<StoreInst>(access);
  const double perLane = (stores ? kLaneStore : kLaneLoad) * target.width;
  if (belongsToLane(access, target))
    return pointer.isUniform() ? GangCost{kVectorAccess * registers} : GangCost{perLane * registers, 1};
  if (pointer.isUniform()) return {kVectorAccess};

  // Only half of the shuffles count, since short vectors often stay in memory order.
  const double shuffles = getLoadStoreType(&access)->isVectorTy() ? kShuffle * registers / 2 : 0;
  if (laneOrder(access, pointer) == LaneOrder::Adjacent)
    return {kVectorAccess * registers + shuffles + (pointer.hasScalar() ? 0 : kTestOfGuess)};
  const bool areNear = pointer.isLinear() && std::abs(pointer.stride) <= 2 * kChunkBytes;
  if (!stores && pointer.hasScalar() && pointer.stride > 0 && pointer.stride <= kChunkBytes)
    return {(kVectorAccess + kShuffle) *
            static_cast<double>(divideCeil(pointer.stride * target.width, 4 * target.registerWords))};
  const bool areFar = !areNear && getLoadStoreAddressSpace(&access) != kLocalSpace;
  return {perLane * static_cast<double>(divideCeil(bytes, kChunkBytes)) * (areFar ? kFarLanes : 1) + shuffles, 1};
}

GangCost costOf(const Instruction& instruction, const ShapeAnalysis& shapes, const VectorTarget& target) {
  if (isa<LoadInst, StoreInst>(instruction)) return costOfAccess(instruction, shapes, target);
  if (markerOf(instruction) == Marker::Barrier) return {kBarrier};
  if (isa<PHINode, ExtractElementInst, InsertElementInst, ShuffleVectorInst, BitCastInst, FreezeInst,
          GetElementPtrInst>(instruction))
    return {};
  if (shapes.shapeOf(&instruction).hasScalar()) return {kScalarOperation};
  if (instruction.isTerminator()) return {kDivergentBranch};
  if (instruction.mayWriteToMemory()) return {kLaneCall * target.width};
  const bool divides = instruction.getOpcode() == Instruction::FDiv || instruction.isIntDivRem();
  return {(divides ? kVectorDivision : kVectorOperation) *
          registersFor(instruction.getType(), instruction.getDataLayout(), target)};
}

// Whether the condition holds only for the work-item with a certain id.
bool singlesOut(const Value* condition, const ShapeAnalysis& shapes) {
  const Value* a = nullptr;
  const Value* b = nullptr;
  if (match(condition, m_LogicalAnd(m_Value(a), m_Value(b))) && isa<ICmpInst>(a))
    return singlesOut(a, shapes) || singlesOut(b, shapes);
  return match(condition, m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(a), m_Value(b))) && shapes.isUniform(b) &&
         shapes.shapeOf(a).hasScalar() && !shapes.isUniform(a);
}

}  // namespace

ShapeAnalysis shapesInLayout(Function& function, const VectorTarget& target, LaneLayout current,
                             ShapeAnalysis::Given given) {
  const LaneLayout lanes = target.lanes;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<LoadInst>(instruction) && belongsToLane(instruction, target)) given[&instruction] = Shape::varying();
    if (lanes == current) continue;
    const Marker marker = markerOf(instruction);
    if (marker == Marker::Lane)
      given[&instruction] = Shape::uniform();
    else if (lanes.acrossGroups
                 ? readsGroupId(instruction, lanes.dimension)
                 : marker == Marker::Gang && match(instruction.getOperand(0), m_SpecificInt(lanes.dimension)))
      given[&instruction] = Shape::linear(1, Shape::kAllBits, Log2_32(target.width));
  }
  return ShapeAnalysis::estimate(function, target, std::move(given));
}

GangCost costOf(const BasicBlock& block, const ShapeAnalysis& shapes, const VectorTarget& target) {
  GangCost cost;
  for (const Instruction& instruction : block) cost.add(costOf(instruction, shapes, target), 1);
  return cost;
}

Frequencies::Frequencies(Function& function, FunctionAnalysisManager& analyses, const ShapeAnalysis& shapes) {
  const auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  const auto& postDominators = analyses.getResult<PostDominatorTreeAnalysis>(function);
  const auto& loops = analyses.getResult<LoopAnalysis>(function);
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (const BasicBlock* block : ReversePostOrderTraversal(&function)) {
    if (block->isEntryBlock()) {
      blocks_[block] = {};
      continue;
    }
    const BasicBlock* parent = dominators.getNode(block)->getIDom()->getBlock();
    for (const Loop* left = loops.getLoopFor(parent); left && !left->contains(block); left = loops.getLoopFor(parent))
      parent = dominators.getNode(left->getHeader())->getIDom()->getBlock();
    Block own = blocks_.lookup(parent);
    if (!postDominators.dominates(block, parent)) {
      const auto* branch = dyn_cast<BranchInst>(parent->getTerminator());
      if (branch && branch->isConditional() && branch->getSuccessor(0) == block &&
          singlesOut(branch->getCondition(), shapes))
        own.singlesOut = branch->getCondition();
      own.count *= kBranchTaken;
    }
    if (any_of(*block, [](const Instruction& other) { return markerOf(other) == Marker::Pin; }))
      own.count *= kRareBlock;
    if (loops.isLoopHeader(block)) {
      const Loop* loop = loops.getLoopFor(block);
      const unsigned exact = evolution.getSmallConstantTripCount(loop);
      const unsigned most = evolution.getSmallConstantMaxTripCount(loop);
      own.count *= exact != 0  ? std::min<double>(exact, kMaxTripCount)
                   : most != 0 ? std::min<double>(most, kUnknownTripCount)
                               : kUnknownTripCount;
    }
    blocks_[block] = own;
  }
}

double Frequencies::of(const BasicBlock& block, const ShapeAnalysis& shapes, unsigned width) const {
  const Block own = blocks_.lookup(&block);
  if (!own.singlesOut) return own.count;
  return own.count * kSingledOut * (shapes.isUniform(own.singlesOut) ? 1 : width);
}

}  // namespace weft::compiler
