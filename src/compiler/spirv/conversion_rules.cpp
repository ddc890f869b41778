// Conversions of numbers and of pointers.
#include <llvm/ADT/APSInt.h>

#include "abi/address_spaces.hpp"
#include "compiler/spirv/declarations.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

// The rule's name has a letter for the operand and one for the result: f, s or u.
Value* convertNumbers(const Operation& operation) {
  const char from = operation.rule.name[0];
  const char to = operation.rule.name[1];
  const auto signOf = [](char letter) { return letter == 'u' ? Sign::Unsigned : Sign::Signed; };
  Value* value = from == 'f' ? operation.reals(0) : operation.integers(0);
  Type* type = operation.type;
  demand(to == 'f' ? type->isFPOrFPVectorTy() : type->isIntOrIntVectorTy(), "its result type is of the wrong kind");
  demand(componentsOf(type) == componentsOf(value->getType()), "the operand and the result differ in length");

  std::string modifiers;
  const bool changesSign = from != 'f' && to != 'f' && from != to;
  if (to != 'f' && (changesSign || operation.isDecorated(spv::Decoration::SaturatedConversion))) modifiers = "_sat";
  if (const auto rounding = operation.reader.annotations.find(operation.id, spv::Decoration::FPRoundingMode))
    modifiers += roundingSuffixOf(rounding->word(0));
  if (!modifiers.empty())
    return operation.call("convert_" + openClNameOf(type, signOf(to)) + modifiers, {{value, signOf(from)}});
  // A plain cast of a constant that is out of range would fold to poison.
  if (from == 'f' && to != 'f' && llvm::isa<llvm::ConstantData>(value)) {
    llvm::SmallVector<Value*> components = splitVector(operation.builder, value);
    for (Value*& component : components) {
      llvm::APSInt saturated(type->getScalarSizeInBits(), /*isUnsigned=*/to == 'u');
      bool isExact = false;
      if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(component))
        real->getValue().convertToInteger(saturated, llvm::APFloat::rmTowardZero, &isExact);
      component = operation.builder.getInt(saturated);
    }
    return joinVector(operation.builder, components);
  }
  return operation.builder.CreateCast(llvm::CastInst::getCastOpcode(value, from == 's', type, to == 's'), value, type);
}

Value* pointerToInteger(const Operation& operation) {
  demand(operation.type->isIntegerTy(), "its result type is no integer");
  return operation.builder.CreatePtrToInt(operation.pointer(0), operation.type);
}

Value* integerToPointer(const Operation& operation) {
  demand(operation.type->isPointerTy(), "its result type is no pointer");
  return operation.builder.CreateIntToPtr(operation.integer(0, 64), operation.type);
}

Value* changeSpace(const Operation& operation) {
  demand(operation.type->isPointerTy(), "its result type is no pointer");
  return operation.builder.CreateAddrSpaceCast(operation.pointer(0), operation.type);
}

Value* reinterpret(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* value = operation.value(0);
  Type* type = operation.type;
  if (value->getType() == type) return value;
  if (value->getType()->isPointerTy() && type->isPointerTy()) return changeSpace(operation);
  if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  Type* bits = type->isPointerTy() ? builder.getInt64Ty() : type;
  demand(bits->getPrimitiveSizeInBits() != 0 &&
             bits->getPrimitiveSizeInBits() == value->getType()->getPrimitiveSizeInBits(),
         "the operand and the result differ in size");
  value = builder.CreateBitCast(value, bits);
  return type->isPointerTy() ? builder.CreateIntToPtr(value, type) : value;
}

Value* genericPointer(const Operation& operation) {
  return operation.value(0, operation.builder.getPtrTy(kGenericSpace));
}

// The result is null if the pointer leads elsewhere.
Value* castIfWithin(const Operation& operation) {
  const unsigned space = addressSpaceOf(operation.word(1));
  demand(space != kConstantSpace && space != kGenericSpace, "a generic pointer cannot lead into that storage class");
  const char* name = space == kGlobalSpace ? "__to_global" : space == kLocalSpace ? "__to_local" : "__to_private";
  return operation.reader.library.call(builtinNamed(name), operation.builder.getPtrTy(space),
                                       genericPointer(operation));
}

// The two bits of a fence's flags lie this far up in SPIR-V's memory semantics.
Value* semanticsOfPointer(const Operation& operation) {
  Value* flags = operation.call("get_fence", {{genericPointer(operation), "void AS4*"}});
  return operation.builder.CreateShl(flags, static_cast<unsigned>(spv::MemorySemanticsShift::WorkgroupMemory));
}

using enum Op;

constexpr Rule kRules[] = {
    {OpConvertFToU, convertNumbers, 0, "fu"},
    {OpConvertFToS, convertNumbers, 0, "fs"},
    {OpConvertSToF, convertNumbers, 0, "sf"},
    {OpConvertUToF, convertNumbers, 0, "uf"},
    {OpUConvert, convertNumbers, 0, "uu"},
    {OpSConvert, convertNumbers, 0, "ss"},
    {OpFConvert, convertNumbers, 0, "ff"},
    {OpSatConvertSToU, convertNumbers, 0, "su"},
    {OpSatConvertUToS, convertNumbers, 0, "us"},
    {OpBitcast, reinterpret},
    {OpConvertPtrToU, pointerToInteger},
    {OpConvertUToPtr, integerToPointer},
    {OpPtrCastToGeneric, changeSpace},
    {OpGenericCastToPtr, changeSpace},
    {OpPtrCastToCrossWorkgroupINTEL, changeSpace},
    {OpCrossWorkgroupCastToPtrINTEL, changeSpace},
    {OpGenericCastToPtrExplicit, castIfWithin},
    {OpGenericPtrMemSemantics, semanticsOfPointer},
};

}  // namespace

llvm::ArrayRef<Rule> conversionRules() { return kRules; }

}  // namespace weft::compiler::spirv
