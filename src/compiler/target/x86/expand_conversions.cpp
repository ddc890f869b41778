// LLVM makes a saturating conversion of a vector one element at a time. This makes it x86's own conversion, which
// gives the lowest integer for all that is out of range, and mends the two cases that differ.
#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

Value* expand(IntrinsicInst& conversion, bool isSigned) {
  IRBuilder<> builder(&conversion);
  Value* real = conversion.getArgOperand(0);
  if (real->getType()->getScalarType()->isHalfTy())
    real = builder.CreateFPExt(real, real->getType()->getWithNewType(builder.getFloatTy()));
  Type* type = conversion.getType();
  Value* zero = Constant::getNullValue(real->getType());
  Value* result = nullptr;
  if (isSigned) {
    // The fence and the freeze leave the code generator no choice but the instruction.
    result = builder.CreateFreeze(builder.CreateFPToSI(builder.CreateArithmeticFence(real, real->getType()), type));
    if (!isKnownNeverNaN(real, conversion.getDataLayout()))
      result = builder.CreateSelect(builder.CreateFCmpORD(real, zero), result, Constant::getNullValue(type));
  } else {
    result = builder.CreateFPToUI(builder.CreateSelect(builder.CreateFCmpOGT(real, zero), real, zero), type);
  }
  const unsigned bits = type->getScalarSizeInBits();
  Value* tooLarge = builder.CreateFCmpOGE(real, ConstantFP::get(real->getType(), std::ldexp(1.0, bits - isSigned)));
  const APInt highest = isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  return builder.CreateSelect(tooLarge, ConstantInt::get(type, highest), result);
}

}  // namespace

void expandConversions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID())) continue;
    if (!call->getType()->isVectorTy() || !is_contained({32U, 64U}, call->getType()->getScalarSizeInBits())) continue;
    call->replaceAllUsesWith(expand(*call, call->getIntrinsicID() == Intrinsic::fptosi_sat));
    call->eraseFromParent();
  }
}

}  // namespace weft::compiler
