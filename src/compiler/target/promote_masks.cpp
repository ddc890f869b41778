#include "compiler/target/promote_masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

bool isMask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

// These work on the promoted form directly.
bool combinesMasks(const Instruction& instruction) {
  if (!isMask(&instruction)) return false;
  if (isa<SelectInst>(instruction)) return isMask(instruction.getOperand(0));
  return isa<PHINode, FreezeInst>(instruction) || instruction.isBitwiseLogicOp();
}

class Promoter {
 public:
  explicit Promoter(Function& function) : builder_(function.getContext()) {
    for (BasicBlock* block : ReversePostOrderTraversal(&function))
      for (Instruction& instruction : *block)
        if (isMask(&instruction)) masks_.push_back(&instruction);
  }

  void run() {
    SetVector<Instruction*> chosen;
    for (Instruction* mask : masks_)
      if (isa<PHINode>(mask) || mask->isUsedOutsideOfBlock(mask->getParent())) chosen.insert(mask);
    for (size_t next = 0; next < chosen.size(); ++next) {
      if (combinesMasks(*chosen[next]))
        for (Value* operand : chosen[next]->operands())
          if (auto* source = dyn_cast<Instruction>(operand)) chosen.insert(source);
      for (User* user : chosen[next]->users())
        if (auto* instruction = cast<Instruction>(user); combinesMasks(*instruction)) chosen.insert(instruction);
    }
    erase_if(masks_, [&](Instruction* mask) { return !chosen.contains(mask); });

    for (Instruction* mask : masks_) promoted_[mask] = promote(*mask);
    for (Instruction* mask : masks_) {
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(promoted_[phi])->addIncoming(promoted(value), block);
      redirectUses(*mask);
    }
    erase_if(masks_, [](Instruction* mask) { return !combinesMasks(*mask); });
    for (Instruction* mask : masks_) mask->dropAllReferences();
    for (Instruction* mask : masks_) mask->eraseFromParent();
  }

 private:
  Value* promoted(Value* mask) {
    if (isa<UndefValue>(mask)) mask = Constant::getNullValue(mask->getType());
    return isa<Constant>(mask) ? builder_.CreateSExt(mask, mask->getType()->getWithNewBitWidth(32)) : promoted_[mask];
  }

  Value* promote(Instruction& mask) {
    Type* type = mask.getType()->getWithNewBitWidth(32);
    builder_.SetInsertPoint(isa<PHINode>(mask) ? &mask : mask.getNextNode());
    if (Value* uniform = getSplatValue(&mask))
      return builder_.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                        builder_.CreateSExt(uniform, builder_.getInt32Ty()));
    if (!combinesMasks(mask)) return builder_.CreateSExt(&mask, type);
    if (isa<PHINode>(mask)) return builder_.CreatePHI(type, mask.getNumOperands());
    const auto operand = [&](unsigned index) { return promoted(mask.getOperand(index)); };
    if (isa<FreezeInst>(mask)) return builder_.CreateFreeze(operand(0));
    if (auto* logic = dyn_cast<BinaryOperator>(&mask))
      return builder_.CreateBinOp(logic->getOpcode(), operand(0), operand(1));
    if (match(mask.getOperand(2), m_Zero())) return builder_.CreateAnd(operand(0), operand(1));
    if (match(mask.getOperand(1), m_One())) return builder_.CreateOr(operand(0), operand(2));
    return builder_.CreateSelect(builder_.CreateIsNeg(operand(0)), operand(1), operand(2));
  }

  void redirectUses(Instruction& mask) {
    for (Use& use : make_early_inc_range(mask.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (combinesMasks(*user) || (!combinesMasks(mask) && user->getParent() == mask.getParent())) continue;
      builder_.SetInsertPoint(user);
      use.set(builder_.CreateIsNeg(promoted_[&mask]));
    }
  }

  IRBuilder<> builder_;
  SmallVector<Instruction*> masks_;
  DenseMap<Value*, Value*> promoted_;
};

}  // namespace

void promoteMasks(Function& function) { Promoter(function).run(); }

}  // namespace weft::compiler
