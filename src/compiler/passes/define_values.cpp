#include "compiler/passes/define_values.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/conversions.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// As on GPUs, the result saturates, and a char or a short is the low bits of the conversion to an int. The built-in
// conversions in convert_to_integer.cl follow the same rule.
void saturate(Instruction& conversion, bool isSigned) {
  IRBuilder<> builder(&conversion);
  Value* real = conversion.getOperand(0);
  Type* type = conversion.getType();
  if (type->getScalarSizeInBits() < 32) {
    Value* zero = Constant::getNullValue(real->getType());
    if (!isSigned) real = builder.CreateSelect(builder.CreateFCmpOGT(real, zero), real, zero);
    isSigned = true;
    type = type->getWithNewBitWidth(32);
  }
  Value* wide = builder.CreateIntrinsic(type, isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {real});
  conversion.replaceAllUsesWith(builder.CreateTrunc(wide, conversion.getType()));
  conversion.eraseFromParent();
}

void clampSubscript(Instruction& subscript) {
  Use& index = subscript.getOperandUse(subscript.getNumOperands() - 1);
  const unsigned last = cast<FixedVectorType>(subscript.getOperand(0)->getType())->getNumElements() - 1;
  if (const auto* fixed = dyn_cast<ConstantInt>(index); fixed && fixed->getValue().ule(last)) return;
  IRBuilder<> builder(&subscript);
  index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index, ConstantInt::get(index->getType(), last));
}

// A bit cast spreads one component's poison over its neighbours, as in as_int(char3).
void zeroMissingComponents(ShuffleVectorInst& shuffle) {
  const auto isScaffold = [&](const User* user) {
    return isa<ShuffleVectorInst>(user) && !isa<UndefValue>(user->getOperand(1));
  };
  if (!isa<UndefValue>(shuffle.getOperand(1)) || all_of(shuffle.users(), isScaffold)) return;
  const int count = cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements();
  SmallVector<int> mask(shuffle.getShuffleMask());
  replace(mask, PoisonMaskElem, count);
  if (*max_element(mask) < count) return;
  shuffle.setOperand(1, Constant::getNullValue(shuffle.getOperand(1)->getType()));
  shuffle.setShuffleMask(mask);
}

// Clang builds vectors and structs by filling in a poison one, which is harmless.
bool isFilledIn(const Use& use) {
  return isa<ShuffleVectorInst>(use.getUser()) ||
         (isa<InsertElementInst, InsertValueInst>(use.getUser()) && use.getOperandNo() == 0);
}

void zeroUndefinedParts(Use& use) {
  auto* constant = dyn_cast<Constant>(use.get());
  if (!constant || (!isa<UndefValue>(constant) && !constant->containsUndefOrPoisonElement())) return;
  const bool isWhole = PatternMatch::match(constant, PatternMatch::m_Undef());
  Type* part = isWhole ? constant->getType() : constant->getType()->getScalarType();
  use = Constant::replaceUndefsWith(constant, Constant::getNullValue(part));
}

// Only the promise that arithmetic on int and long does not overflow is kept, as OpenCL C makes it too. Kernels step
// pointers back by unsigned indices, read a bool from any byte, and count the leading zeros of zero.
void dropPromises(Instruction& instruction) {
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    address->setNoWrapFlags(address->getNoWrapFlags().withoutNoUnsignedWrap());
  } else if (isa<LoadInst>(instruction)) {
    instruction.setMetadata(LLVMContext::MD_range, nullptr);
    instruction.setMetadata(LLVMContext::MD_noundef, nullptr);
  } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs}, call->getIntrinsicID()))
      call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
  } else if (instruction.getType()->isIntOrIntVectorTy() &&
             (instruction.getType()->getScalarSizeInBits() < 32 || isa<PossiblyExactOperator>(instruction))) {
    instruction.dropPoisonGeneratingFlags();
  }
}

bool isOnlyRead(const Value& address) {
  return all_of(address.users(), [](const User* user) {
    return isa<LoadInst>(user) || (isa<GetElementPtrInst>(user) && isOnlyRead(*user));
  });
}

}  // namespace

void defineValues(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    for (Use& use : instruction.operands())
      if (!isFilledIn(use)) zeroUndefinedParts(use);
    dropPromises(instruction);
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      zeroMissingComponents(*shuffle);
    else if (isa<ExtractElementInst, InsertElementInst>(instruction))
      clampSubscript(instruction);
    else if (const std::optional<OpenConversion> conversion = openConversionOf(instruction);
             conversion && conversion->isCast)
      saturate(instruction, conversion->isSigned);
  }
}

void zeroUnsetValues(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    for (Use& use : instruction.operands())
      if (const auto* constant = dyn_cast<Constant>(use.get()))
        if (isa<UndefValue>(constant) ? !isa<PoisonValue>(constant) : constant->containsUndefElement())
          zeroUndefinedParts(use);
    if (auto* array = dyn_cast<AllocaInst>(&instruction); array && !array->use_empty() && isOnlyRead(*array)) {
      IRBuilder<> builder(array->getNextNode());
      builder.CreateMemSet(array, builder.getInt8(0), *array->getAllocationSize(array->getDataLayout()),
                           array->getAlign());
    }
  }
}

void dropPrivateVolatile(Module& module) {
  bool isRelaxed = false;
  SmallVector<Instruction*> accesses;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      isRelaxed |= isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any();
      if (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile() &&
          getLoadStoreAddressSpace(&instruction) == kPrivateSpace)
        accesses.push_back(&instruction);
    }
  for (Instruction* access : accesses) {
    if (isRelaxed && getLoadStoreType(access)->isFPOrFPVectorTy()) continue;
    if (auto* load = dyn_cast<LoadInst>(access))
      load->setVolatile(false);
    else
      cast<StoreInst>(access)->setVolatile(false);
  }
}

void dropHints(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.isLifetimeStartOrEnd() || isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
      instruction.eraseFromParent();
}

}  // namespace weft::compiler
