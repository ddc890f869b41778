#include "compiler/vectorizer/widen.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/gang_calls.hpp"
#include "compiler/target/target.hpp"
#include "compiler/vectorizer/copy_updates.hpp"
#include "compiler/vectorizer/integer_division.hpp"
#include "compiler/vectorizer/lane_by_lane.hpp"
#include "compiler/vectorizer/lane_tests.hpp"
#include "compiler/vectorizer/memory_access.hpp"
#include "compiler/vectorizer/memory_order.hpp"
#include "compiler/vectorizer/regroup.hpp"
#include "compiler/vectorizer/shared_atomics.hpp"
#include "compiler/vectorizer/widen_collectives.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Where the part at `indices` starts among the leaves of `type`.
size_t firstLeaf(Type* type, ArrayRef<unsigned> indices) {
  size_t first = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before)
      first += leafTypes(GetElementPtrInst::getTypeAtIndex(type, before)).size();
    type = GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return first;
}

class Widener {
 public:
  Widener(Function& function, const ShapeAnalysis& shapes, const VectorTarget& target)
      : function_(function), builder_(function, shapes, target), addresses_(builder_) {}

  void run() {
    // Listed first, because widening splits blocks.
    SmallVector<SmallVector<Instruction*, 0>> blocks;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_)) blocks.emplace_back(make_pointer_range(*block));
    for (const auto& block : blocks) {
      builder_.startBlock();
      for (Instruction* instruction : block) visit(*instruction);
    }
    for (PHINode* phi : phis_) completePhi(*phi);
    // The flags are dropped last, because finding addresses relies on them.
    for (Instruction* instruction : weakened_) instruction->dropPoisonGeneratingAnnotations();
    for (const auto& [instruction, replacement] : replacements_) instruction->replaceAllUsesWith(replacement);
    for (Instruction* instruction : obsolete_) instruction->dropAllReferences();
    for (Instruction* instruction : obsolete_) instruction->eraseFromParent();
  }

 private:
  void visit(Instruction& instruction) {
    builder_.startAt(instruction);
    if (visitMarker(instruction)) return;
    if (isCollective(instruction)) return visitCollective(cast<CallInst>(instruction));
    if (isGangCall(instruction)) return visitGangCall(cast<CallInst>(instruction));
    const Shape shape = builder_.shapeOf(&instruction);
    if (const unsigned pieces = piecesInMemoryOrder(instruction); pieces != 0 && !shape.isExact())
      builder_.definePieces(&instruction, widenInMemoryOrder(instruction, pieces));
    else if (!shape.isExact())
      builder_.define(&instruction, widenInstruction(instruction));
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && shape.isUniform()) loadComponentsApart(*load);
    if (!shape.hasScalar())
      obsolete_.push_back(&instruction);
    else if (!all_of(instruction.operand_values(), [&](Value* v) { return builder_.isUniform(v); }))
      makeSafeForIdleLane(instruction);
  }

  // A CPU broadcasts from memory as fast as it loads, but needs shuffles to broadcast part of a register.
  void loadComponentsApart(LoadInst& load) {
    const auto takesComponent = [](const User* user) {
      return isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1));
    };
    Type* element = load.getType()->getScalarType();
    if (!load.isSimple() || !element->isFloatingPointTy() || !all_of(load.users(), takesComponent)) return;
    for (User* component : load.users()) {
      Value* address = builder_.CreateGEP(element, load.getPointerOperand(), component->getOperand(1));
      component->replaceAllUsesWith(builder_.CreateAlignedLoad(element, address, Align(1)));
    }
  }

  void visitCollective(CallInst& call) {
    Value* result = widenCollective(builder_, call);
    if (result && builder_.isUniform(&call))
      replacements_.emplace_back(&call, result);
    else if (result)
      builder_.define(&call, {result});
    obsolete_.push_back(&call);
  }

  void visitGangCall(CallInst& call) {
    Value* lanes =
        builder_.laneBits(builder_.mask() ? builder_.vectorOf(builder_.mask()) : builder_.splat(builder_.getTrue()));
    gangCalls_.emit(builder_, call, lanes, [&](Value* operand) { return builder_.vectorOf(operand); });
    obsolete_.push_back(&call);
  }

  bool visitMarker(Instruction& call) {
    switch (markerOf(call)) {
      case Marker::Mask: builder_.setMask(call.getOperand(0)); break;
      case Marker::Lane: replacements_.emplace_back(&call, builder_.getInt32(0)); break;
      case Marker::Any: replacements_.emplace_back(&call, holdsInAnyLane(builder_, call.getOperand(0))); break;
      case Marker::All:
        replacements_.emplace_back(&call, holdsInAllLanes(builder_, call.getOperand(0), builder_.mask()));
        break;
      case Marker::Pin:
        builder_.markRare();
        if (!builder_.shapeOf(&call).isExact()) builder_.define(&call, builder_.leavesOf(call.getOperand(0)));
        if (builder_.shapeOf(&call).hasScalar()) return true;
        break;
      default: return false;
    }
    obsolete_.push_back(&call);
    return true;
  }

  // The scalar stands for lane 0, which may break promises that hold for the lanes that use the value: it may be
  // inactive, or the instruction may have been hoisted out of a branch that it does not take.
  void makeSafeForIdleLane(Instruction& instruction) {
    if (instruction.getOpcode() == Instruction::Or) {
      replacements_.emplace_back(&instruction,
                                 builder_.CreateAdd(instruction.getOperand(0), instruction.getOperand(1)));
      obsolete_.push_back(&instruction);
    } else if (builder_.mask() || !programUndefinedIfPoison(&instruction)) {
      weakened_.push_back(&instruction);
    }
  }

  Leaves widenInstruction(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) return startPhi(*phi);
    if (isa<LoadInst, StoreInst>(instruction)) return widenAccess(builder_, addresses_, instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::prefetch)
      return widenPrefetch(*call);
    if (std::optional<Leaves> moved = rearrange(instruction)) return *moved;
    if (std::optional<Leaves> seen = widenSharedAtomic(builder_, instruction)) return *seen;
    if (widenCopyUpdate(builder_, addresses_, instruction)) return {};
    if (auto* checked = dyn_cast<WithOverflowInst>(&instruction);
        checked && checked->getLHS()->getType()->isIntegerTy()) {
      Value* first = builder_.vectorOf(checked->getLHS());
      Value* both =
          builder_.CreateBinaryIntrinsic(checked->getIntrinsicID(), first, builder_.vectorOf(checked->getRHS()));
      return {builder_.CreateExtractValue(both, 0), builder_.CreateExtractValue(both, 1)};
    }
    if (!isElementwise(instruction)) return runLaneByLane(builder_, addresses_, instruction);

    SmallVector<Leaves> operands;
    const auto* call = dyn_cast<CallInst>(&instruction);
    for (const Use& operand : call ? call->args() : instruction.operands())
      operands.push_back(staysScalar(operand) ? Leaves{operand.get()} : builder_.leavesOf(operand));
    Leaves results;
    for (const auto [leaf, type] : enumerate(leafTypes(instruction.getType()))) {
      Leaves arguments;
      for (const Leaves& operand : operands) arguments.push_back(operand[operand.size() == 1 ? 0 : leaf]);
      shieldOperands(builder_, instruction, arguments, builder_.target());
      results.push_back(applyToVectors(instruction, arguments, builder_.wide(type)));
    }
    return results;
  }

  Leaves widenInMemoryOrder(Instruction& instruction, unsigned count) {
    if (isa<LoadInst, StoreInst>(instruction)) {
      Value* whole = moveInMemoryOrder(builder_, addresses_, instruction);
      return whole ? cutIntoPieces(builder_, whole, count) : Leaves();
    }
    const auto* own = cast<FixedVectorType>(instruction.getType());
    Type* type = FixedVectorType::get(own->getElementType(), own->getNumElements() * builder_.width() / count);
    Leaves pieces;
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      phis_.push_back(phi);
      while (pieces.size() < count) pieces.push_back(builder_.CreatePHI(type, phi->getNumIncomingValues()));
      return pieces;
    }
    SmallVector<Leaves> operands;
    const auto* call = dyn_cast<CallInst>(&instruction);
    for (const Use& operand : call ? call->args() : instruction.operands())
      operands.push_back(piecesOf(builder_, operand, count));
    for (unsigned piece = 0; piece < count; ++piece)
      pieces.push_back(applyToVectors(
          instruction, map_to_vector(operands, [&](const Leaves& operand) { return operand[piece]; }), type));
    return pieces;
  }

  Leaves widenPrefetch(const IntrinsicInst& prefetch) {
    for (Value* pointer : addresses_.readablePerLane(addresses_.indexed(prefetch.getArgOperand(0))))
      builder_.Insert(prefetch.clone())->setOperand(0, pointer);
    return {};
  }

  Leaves startPhi(PHINode& phi) {
    phis_.push_back(&phi);
    Leaves leaves;
    for (Type* type : leafTypes(phi.getType()))
      leaves.push_back(builder_.CreatePHI(builder_.wide(type), phi.getNumIncomingValues()));
    return leaves;
  }

  void completePhi(PHINode& phi) {
    for (const auto [value, block] : zip_equal(phi.incoming_values(), phi.blocks())) {
      builder_.SetInsertPoint(block->getTerminator());
      const unsigned pieces = piecesInMemoryOrder(phi);
      const auto partsOf = [&](Value* scalar) {
        return pieces == 0 ? builder_.leavesOf(scalar) : piecesOf(builder_, scalar, pieces);
      };
      for (const auto [widePhi, leaf] : zip_equal(partsOf(&phi), partsOf(value)))
        cast<PHINode>(widePhi)->addIncoming(leaf, block);
    }
  }

  // Instructions that only move the parts of short vectors and structs emit next to nothing.
  std::optional<Leaves> rearrange(Instruction& instruction) {
    const auto operand = [&](unsigned index) { return builder_.leavesOf(instruction.getOperand(index)); };
    const auto isAt = [&](unsigned indexOperand, size_t leaf) {
      Value* index = operand(indexOperand).front();
      return builder_.CreateICmpEQ(index, ConstantInt::get(index->getType(), leaf));
    };
    const auto pick = [&](Value* condition, Value* a, Value* b) {
      auto* known = dyn_cast<Constant>(condition);
      return known ? (known->isAllOnesValue() ? a : b) : builder_.CreateSelect(condition, a, b);
    };
    Leaves result;
    switch (instruction.getOpcode()) {
      case Instruction::ExtractElement:
        for (const auto [index, leaf] : enumerate(operand(0)))
          result = {index == 0 ? leaf : pick(isAt(1, index), leaf, result.front())};
        return result;
      case Instruction::InsertElement:
        for (const auto [index, leaf] : enumerate(operand(0)))
          result.push_back(pick(isAt(2, index), operand(1).front(), leaf));
        return result;
      case Instruction::ShuffleVector: {
        Leaves sources = operand(0);
        append_range(sources, operand(1));
        for (const int index : cast<ShuffleVectorInst>(instruction).getShuffleMask())
          result.push_back(index < 0 ? PoisonValue::get(sources.front()->getType()) : sources[index]);
        return result;
      }
      case Instruction::ExtractValue: {
        const size_t first =
            firstLeaf(instruction.getOperand(0)->getType(), cast<ExtractValueInst>(instruction).getIndices());
        return Leaves(ArrayRef<Value*>(operand(0)).slice(first, leafTypes(instruction.getType()).size()));
      }
      case Instruction::InsertValue:
        result = operand(0);
        copy(operand(1),
             result.begin() + firstLeaf(instruction.getType(), cast<InsertValueInst>(instruction).getIndices()));
        return result;
      case Instruction::BitCast: {
        const unsigned from = instruction.getOperand(0)->getType()->getScalarSizeInBits();
        const unsigned to = instruction.getType()->getScalarSizeInBits();
        if (std::max(from, to) % std::min(from, to) != 0) return std::nullopt;
        return recut(builder_, operand(0), instruction.getType()->getScalarType());
      }
      default: return std::nullopt;
    }
  }

  bool staysScalar(const Use& operand) const {
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(operand.getUser()))
      return isVectorIntrinsicWithScalarOpAtArg(intrinsic->getIntrinsicID(), operand.getOperandNo(), nullptr);
    const bool takesScalars = isa<GetElementPtrInst>(operand.getUser()) ||
                              (isa<SelectInst>(operand.getUser()) && operand.getOperandNo() == 0 &&
                               !cast<SelectInst>(operand.getUser())->getType()->isIntOrIntVectorTy(1));
    return takesScalars && builder_.isUniform(operand) && !operand->getType()->isVectorTy();
  }

  bool isElementwise(const Instruction& instruction) const {
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
      return isTriviallyVectorizable(intrinsic->getIntrinsicID()) && !intrinsic->getType()->isStructTy() &&
             all_of(intrinsic->args(), [&](const Use& use) { return !staysScalar(use) || builder_.isUniform(use); });
    if (isa<BitCastInst>(instruction)) return false;
    return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(
        instruction);
  }

  Value* applyToVectors(Instruction& instruction, ArrayRef<Value*> operands, Type* type) {
    if (instruction.isIntDivRem() && !isa<Constant>(operands[1]))
      return divideLanes(builder_, instruction, operands[0], operands[1]);
    Instruction* result = nullptr;
    if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
      const FMFSource flags = isa<FPMathOperator>(intrinsic) ? FMFSource(intrinsic) : FMFSource();
      result = builder_.CreateIntrinsic(type, intrinsic->getIntrinsicID(), operands, flags);
    } else {
      result = instruction.clone();
      result->mutateType(type);
      for (Use& use : result->operands()) use.set(operands[use.getOperandNo()]);
      result->dropUnknownNonDebugMetadata();
      builder_.Insert(result);
    }
    if (builder_.mask()) result->dropPoisonGeneratingFlags();
    return result;
  }

  Function& function_;
  WideBuilder builder_;
  Addresses addresses_;
  GangCalls gangCalls_;
  SmallVector<PHINode*> phis_;
  SmallVector<std::pair<Instruction*, WeakTrackingVH>> replacements_;
  SmallVector<Instruction*> weakened_;
  SmallVector<Instruction*> obsolete_;
};

}  // namespace

void widen(Function& function, const VectorTarget& target) {
  const auto shapes = ShapeAnalysis::ofLinearized(function, target);
  Widener(function, shapes, target).run();
}

}  // namespace weft::compiler
