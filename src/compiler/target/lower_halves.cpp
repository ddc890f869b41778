#include "compiler/target/lower_halves.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/target/half_builder.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

enum class Role : uint8_t {
  None,    // it needs only a half's bits, or has nothing to do with halves
  Passes,  // its result is an operand, but for the sign. It works on floats only if an operand is computed
  Exact,   // its result in float is a half
  Rounds,  // its result in float must be rounded
  Reads,   // it takes a half as a number, and gives another type
};

bool isHalf(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

bool touchesHalf(const Instruction& instruction) {
  return isHalf(&instruction) || (instruction.getNumOperands() != 0 && isHalf(instruction.getOperand(0)));
}

Role roleOfIntrinsic(Intrinsic::ID id) {
  switch (id) {
    case Intrinsic::fabs:
    case Intrinsic::copysign: return Role::Passes;
    case Intrinsic::minnum:
    case Intrinsic::maxnum:
    case Intrinsic::minimum:
    case Intrinsic::maximum:
    case Intrinsic::floor:
    case Intrinsic::ceil:
    case Intrinsic::trunc:
    case Intrinsic::rint:
    case Intrinsic::roundeven: return Role::Exact;
    case Intrinsic::sqrt:
    case Intrinsic::fma:
    case Intrinsic::fmuladd: return Role::Rounds;
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat: return Role::Reads;
    default: return Role::None;
  }
}

// As a minimum or a maximum does.
bool comparesItsOperand(const SelectInst& select) {
  const auto* compare = dyn_cast<FCmpInst>(select.getCondition());
  return compare && any_of(compare->operand_values(), [&](const Value* compared) {
           return !isa<Constant>(compared) && is_contained(select.operand_values(), compared);
         });
}

Role roleOf(const Instruction& instruction) {
  if (!touchesHalf(instruction)) return Role::None;
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) return roleOfIntrinsic(call->getIntrinsicID());
  if (const auto* select = dyn_cast<SelectInst>(&instruction); select && comparesItsOperand(*select))
    return Role::Exact;
  if (isa<PHINode, SelectInst, FreezeInst, UnaryOperator>(instruction)) return Role::Passes;
  if (isa<BinaryOperator, FPTruncInst, SIToFPInst, UIToFPInst>(instruction)) return Role::Rounds;
  return isa<FCmpInst, FPExtInst, FPToSIInst, FPToUIInst>(instruction) ? Role::Reads : Role::None;
}

bool isRelaxed(const Instruction& instruction) { return !isa<CastInst>(instruction) && instruction.hasAllowReassoc(); }

class Lowering {
 public:
  Lowering(Function& function, bool cpuConverts) : function_(function), builder_(function.getContext(), cpuConverts) {}

  void run() {
    const SmallVector<Instruction*, 0> lowered = findInstructions();
    for (Instruction* instruction : lowered) lower(*instruction);
    for (Instruction* instruction : lowered)
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(floats_.at(phi))->addIncoming(floatOf(value), block);

    for (Instruction* instruction : lowered) instruction->dropAllReferences();
    for (Instruction* instruction : lowered) {
      giveBitsToUsers(*instruction);
      instruction->eraseFromParent();
    }
    SmallVector<WeakTrackingVH, 0> perhapsUnused;
    for (Value* value : make_second_range(floats_)) perhapsUnused.emplace_back(value);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(perhapsUnused);
  }

 private:
  // Each comes after its operands, but for phis.
  SmallVector<Instruction*, 0> findInstructions() {
    SmallVector<Instruction*, 0> found;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_))
      for (Instruction& instruction : *block)
        if (roleOf(instruction) != Role::None) found.push_back(&instruction);

    SmallVector<Instruction*, 0> pending(
        make_filter_range(found, [](const Instruction* each) { return roleOf(*each) != Role::Passes; }));
    SmallPtrSet<Instruction*, 32> chosen(from_range, pending);
    while (!pending.empty()) {
      Instruction* source = pending.pop_back_val();
      if (!isHalf(source)) continue;
      for (User* user : source->users())
        if (auto* next = cast<Instruction>(user); roleOf(*next) == Role::Passes && chosen.insert(next).second)
          pending.push_back(next);
    }
    erase_if(found, [&](Instruction* each) { return !chosen.contains(each); });
    return found;
  }

  // A half that is not computed is converted where it arises, and so outside the loops that only use it.
  Value* floatOf(Value* half) {
    if (Value* known = floats_.lookup(half)) return known;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    auto* source = dyn_cast<Instruction>(half);
    builder_.SetInsertPoint(source ? *source->getInsertionPointAfterDef()
                                   : function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    return floats_[half] = builder_.widen(half);
  }

  void lower(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    const Role role = roleOf(instruction);
    Value* result = role == Role::Rounds ? unroundedResult(instruction) : resultInFloat(instruction);
    if (role == Role::Reads) return instruction.replaceAllUsesWith(result);
    if (role == Role::Rounds && !isRelaxed(instruction)) {
      unrounded_[&instruction] = result;
      result = builder_.round(result);
    }
    floats_[&instruction] = result;
  }

  Value* unroundedResult(Instruction& instruction) {
    Value* first = instruction.getOperand(0);
    if (isa<FPTruncInst>(instruction))
      return first->getType()->getScalarType()->isFloatTy() ? first : builder_.oddFloatOf(first);
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && call->getIntrinsicID() == Intrinsic::fma && !isRelaxed(instruction)) {
      Value* factor = floatOf(first);
      Value* exactProduct = builder_.CreateFMul(factor, floatOf(call->getArgOperand(1)));
      return builder_.oddSum(exactProduct, floatOf(call->getArgOperand(2)));
    }
    // An integer that float would round lies far beyond the greatest half.
    auto* result = cast<Instruction>(resultInFloat(instruction));
    // Halves overflow so soon that even relaxed kernels meet infinity, which the other flags would rule out.
    if (isa<FPMathOperator>(result)) {
      result->copyFastMathFlags(FastMathFlags());
      result->setHasAllowContract(isRelaxed(instruction));
    }
    return result;
  }

  // The same instruction, with floats for its halves.
  Value* resultInFloat(Instruction& instruction) {
    Type* type = isHalf(&instruction) ? builder_.floatsLike(&instruction) : instruction.getType();
    if (isa<PHINode>(instruction)) return builder_.CreatePHI(type, instruction.getNumOperands());
    if (isa<FPExtInst>(instruction)) {
      Value* half = instruction.getOperand(0);
      return builder_.CreateFPExt(floats_.contains(half) ? floatOf(half) : builder_.widen(half), type);
    }
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    SmallVector<Value*, 3> operands;
    for (Value* operand : call ? call->args() : instruction.operands())
      operands.push_back(isHalf(operand) ? floatOf(operand) : operand);
    if (call) {
      // The product of two halves is exact in float, so fusing it changes nothing.
      const Intrinsic::ID id = call->getIntrinsicID() == Intrinsic::fma ? Intrinsic::fmuladd : call->getIntrinsicID();
      return builder_.CreateIntrinsic(type, id, operands, isa<FPMathOperator>(call) ? FMFSource(call) : FMFSource());
    }
    Instruction* result = instruction.clone();
    result->mutateType(type);
    for (Use& use : result->operands()) use.set(operands[use.getOperandNo()]);
    return builder_.Insert(result);
  }

  // Only the float lives on into other blocks, or a loop would keep each of its sums twice.
  void giveBitsToUsers(Instruction& computed) {
    Value* inOwnBlock = nullptr;
    for (Use& use : make_early_inc_range(computed.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (const auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(use)->getTerminator();
      if (user->getParent() != computed.getParent()) {
        builder_.SetInsertPoint(user);
        use = builder_.narrow(floats_.at(&computed));
        continue;
      }
      builder_.SetInsertPoint(*computed.getInsertionPointAfterDef());
      if (!inOwnBlock) inOwnBlock = builder_.narrow(unrounded_.lookup_or(&computed, floats_.at(&computed)));
      use = inOwnBlock;
    }
  }

  Function& function_;
  HalfBuilder builder_;
  DenseMap<const Value*, Value*> floats_;
  DenseMap<const Value*, Value*> unrounded_;
};

}  // namespace

void lowerHalves(Function& function, HalfSupport support) {
  if (support != HalfSupport::Arithmetic && any_of(instructions(function), touchesHalf))
    Lowering(function, support == HalfSupport::Conversions).run();
}

}  // namespace weft::compiler
