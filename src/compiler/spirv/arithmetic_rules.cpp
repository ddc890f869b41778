// Arithmetic, bits, comparisons and logic.
#include <llvm/IR/ConstantFold.h>

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::CmpInst;
using llvm::Type;
using llvm::Value;
using Ir = llvm::Instruction;

Value* integersLikeResult(const Operation& operation, size_t index) {
  operation.integers(index);
  return operation.likeResult(index);
}

Value* realsLikeResult(const Operation& operation, size_t index) {
  operation.reals(index);
  return operation.likeResult(index);
}

Value* withPromises(const Operation& operation, Value* result) {
  if (auto* made = llvm::dyn_cast<Ir>(result); made && llvm::isa<llvm::OverflowingBinaryOperator>(made)) {
    made->setHasNoSignedWrap(operation.isDecorated(spv::Decoration::NoSignedWrap));
    made->setHasNoUnsignedWrap(operation.isDecorated(spv::Decoration::NoUnsignedWrap));
  }
  return result;
}

Value* byCode(const Operation& operation, Value* left, Value* right) {
  return operation.builder.CreateBinOp(static_cast<Ir::BinaryOps>(operation.rule.code), left, right);
}

Value* integerPair(const Operation& operation) {
  Value* left = integersLikeResult(operation, 0);
  return withPromises(operation, byCode(operation, left, operation.likeResult(1)));
}

Value* realPair(const Operation& operation) {
  Value* left = realsLikeResult(operation, 0);
  return byCode(operation, left, operation.likeResult(1));
}

// A shift by the width or more has some value in SPIR-V. In IR it would be poison, so it gets that of OpenCL C.
Value* shift(const Operation& operation) {
  Value* base = integersLikeResult(operation, 0);
  Value* distance = operation.integers(1);
  demand(componentsOf(distance->getType()) == componentsOf(operation.type), "its operands differ in length");
  distance = operation.builder.CreateZExtOrTrunc(distance, operation.type);
  const unsigned bits = operation.type->getScalarSizeInBits();
  distance = llvm::isPowerOf2_32(bits)
                 ? operation.builder.CreateAnd(distance, bits - 1)
                 : operation.builder.CreateURem(distance, llvm::ConstantInt::get(operation.type, bits));
  return withPromises(operation, byCode(operation, base, distance));
}

Value* negateInteger(const Operation& operation) {
  return withPromises(operation, operation.builder.CreateNeg(integersLikeResult(operation, 0)));
}

Value* negateReal(const Operation& operation) { return operation.builder.CreateFNeg(realsLikeResult(operation, 0)); }

Value* invert(const Operation& operation) { return operation.builder.CreateNot(integersLikeResult(operation, 0)); }

// The remainder with the divisor's sign.
Value* signedModulo(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* divisor = integersLikeResult(operation, 1);
  Value* rest = builder.CreateSRem(operation.likeResult(0), divisor);
  Value* hasOtherSign = builder.CreateIsNeg(builder.CreateXor(rest, divisor));
  Value* isAdjusted = builder.CreateAnd(hasOtherSign, builder.CreateIsNotNull(rest));
  return builder.CreateSelect(isAdjusted, builder.CreateAdd(rest, divisor), rest);
}

Value* realRemainder(const Operation& operation) {
  Value* dividend = realsLikeResult(operation, 0);
  Value* divisor = operation.likeResult(1);
  // No call may be left in a specialization constant.
  if (llvm::isa<llvm::Constant>(dividend) && llvm::isa<llvm::Constant>(divisor))
    if (llvm::Constant* folded = llvm::ConstantFoldBinaryInstruction(Ir::FRem, llvm::cast<llvm::Constant>(dividend),
                                                                     llvm::cast<llvm::Constant>(divisor)))
      return folded;
  return operation.call("fmod", {dividend, divisor});
}

// By the bits, which the builder can fold.
Value* copySign(llvm::IRBuilder<>& builder, Value* magnitude, Value* sign) {
  Type* type = magnitude->getType();
  Type* bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  Value* differ = builder.CreateXor(builder.CreateBitCast(magnitude, bits), builder.CreateBitCast(sign, bits));
  return builder.CreateSelect(builder.CreateIsNeg(differ), builder.CreateFNeg(magnitude), magnitude);
}

Value* realModulo(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* rest = realRemainder(operation);
  Value* divisor = operation.value(1);
  Value* withDivisorsSign = copySign(builder, rest, divisor);
  Value* hasOtherSign = builder.CreateFCmpONE(rest, withDivisorsSign);
  return builder.CreateSelect(hasOtherSign, builder.CreateFAdd(rest, divisor), withDivisorsSign);
}

Value* scaleVector(const Operation& operation) {
  Value* vector = realsLikeResult(operation, 0);
  const llvm::SmallVector<Value*> factors(componentsOf(operation.type),
                                          operation.value(1, operation.type->getScalarType()));
  return operation.builder.CreateFMul(vector, joinVector(operation.builder, factors));
}

// Combines the components from the first to the last.
Value* foldComponents(llvm::IRBuilder<>& builder, Ir::BinaryOps opcode, Value* vector) {
  Value* result = nullptr;
  for (Value* component : splitVector(builder, vector))
    result = result ? builder.CreateBinOp(opcode, result, component) : component;
  return result;
}

Value* realDot(const Operation& operation) {
  constexpr unsigned kLongestInLibrary = 4;
  Value* left = operation.reals(0);
  Value* right = operation.value(1, left->getType());
  if (componentsOf(left->getType()) <= kLongestInLibrary) return operation.call("dot", {left, right});
  return foldComponents(operation.builder, Ir::FAdd, operation.builder.CreateFMul(left, right));
}

// The rule's name has the operands' signs, and its code is the intrinsic that adds the accumulator, if there is one.
Value* integerDot(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  demand(operation.type->isIntegerTy(), "its result type is no integer");
  const auto widened = [&](size_t index) {
    Value* factors = operation.integers(index);
    if (factors->getType()->isIntegerTy(32))
      factors = builder.CreateBitCast(factors, llvm::FixedVectorType::get(builder.getInt8Ty(), 4));
    return builder.CreateIntCast(factors, factors->getType()->getWithNewType(operation.type),
                                 operation.rule.name[index] == 's');
  };
  Value* left = widened(0);
  Value* right = widened(1);
  demand(left->getType() == right->getType(), "its operands differ in length");
  Value* sum = foldComponents(builder, Ir::Add, builder.CreateMul(left, right));
  return operation.rule.code == 0 ? sum
                                  : builder.CreateBinaryIntrinsic(operation.rule.code, sum, operation.likeResult(2));
}

// The low half of a sum, a difference or a product, and the rest.
Value* withOverflow(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* left = operation.integers(0);
  Type* type = left->getType();
  Value* right = operation.value(1, type);
  demand(operation.type->isStructTy() && llvm::equal(operation.type->subtypes(), std::array{type, type}),
         "its result type is not a struct of two such integers");
  Value* low = byCode(operation, left, right);
  Value* high = nullptr;
  if (operation.rule.code == Ir::Mul)
    high = operation.call("mul_hi", {{left, operation.rule.sign}, {right, operation.rule.sign}});
  else
    high = builder.CreateZExt(
        operation.rule.code == Ir::Add ? builder.CreateICmpULT(low, left) : builder.CreateICmpULT(left, right), type);
  return builder.CreateInsertValue(builder.CreateInsertValue(llvm::PoisonValue::get(operation.type), low, 0), high, 1);
}

Value* countBits(const Operation& operation) {
  Value* count = operation.builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, operation.integers(0));
  demand(operation.type->isIntOrIntVectorTy(), "its result type is no integer");
  return operation.builder.CreateZExtOrTrunc(count, count->getType()->getWithNewType(operation.type->getScalarType()));
}

// The rule's code is how many operands are values. An offset and a count may follow.
Value* bitField(const Operation& operation) {
  llvm::SmallVector<Argument> arguments;
  for (size_t index = 0; index < operation.size(); ++index)
    arguments.emplace_back(index < operation.rule.code ? operation.likeResult(index) : operation.integer(index, 32));
  return operation.call(operation.rule.name, arguments);
}

Value* compare(const Operation& operation) {
  const auto predicate = static_cast<CmpInst::Predicate>(operation.rule.code);
  Value* left = CmpInst::isFPPredicate(predicate) ? operation.reals(0) : operation.integers(0);
  return operation.builder.CreateCmp(predicate, left, operation.value(1, left->getType()));
}

Value* classify(const Operation& operation) {
  return operation.builder.CreateIsNotNull(operation.call(operation.rule.name, {operation.reals(0)}));
}

// Clang 22 passes the integers of OpenCL C's `any` and `all` as they are. Their top bits count.
Value* foldBooleans(const Operation& operation) {
  Value* truths = operation.integers(0);
  if (!truths->getType()->isIntOrIntVectorTy(1)) truths = operation.builder.CreateIsNeg(truths);
  return foldComponents(operation.builder, static_cast<Ir::BinaryOps>(operation.rule.code), truths);
}

Value* select(const Operation& operation) {
  Value* condition = operation.booleans(0);
  demand(!condition->getType()->isVectorTy() || componentsOf(condition->getType()) == componentsOf(operation.type),
         "the condition and the result differ in length");
  Value* ifTrue = operation.likeResult(1);
  return operation.builder.CreateSelect(condition, ifTrue, operation.likeResult(2));
}

Value* fenceArithmetic(const Operation& operation) {
  return operation.builder.CreateArithmeticFence(realsLikeResult(operation, 0), operation.type);
}

using enum Op;
using enum Sign;

constexpr Rule kRules[] = {
    {OpIAdd, integerPair, Ir::Add},
    {OpISub, integerPair, Ir::Sub},
    {OpIMul, integerPair, Ir::Mul},
    {OpUDiv, integerPair, Ir::UDiv},
    {OpSDiv, integerPair, Ir::SDiv},
    {OpUMod, integerPair, Ir::URem},
    {OpSRem, integerPair, Ir::SRem},
    {OpSMod, signedModulo},
    {OpSNegate, negateInteger},
    {OpIAddCarry, withOverflow, Ir::Add},
    {OpISubBorrow, withOverflow, Ir::Sub},
    {OpUMulExtended, withOverflow, Ir::Mul},
    {OpSMulExtended, withOverflow, Ir::Mul, nullptr, Signed},
    {OpSDot, integerDot, 0, "ss"},
    {OpUDot, integerDot, 0, "uu"},
    {OpSUDot, integerDot, 0, "su"},
    {OpSDotAccSat, integerDot, llvm::Intrinsic::sadd_sat, "ss"},
    {OpUDotAccSat, integerDot, llvm::Intrinsic::uadd_sat, "uu"},
    {OpSUDotAccSat, integerDot, llvm::Intrinsic::sadd_sat, "su"},

    {OpFAdd, realPair, Ir::FAdd},
    {OpFSub, realPair, Ir::FSub},
    {OpFMul, realPair, Ir::FMul},
    {OpFDiv, realPair, Ir::FDiv},
    {OpFRem, realRemainder},
    {OpFMod, realModulo},
    {OpFNegate, negateReal},
    {OpVectorTimesScalar, scaleVector},
    {OpDot, realDot},
    {kOpArithmeticFence, fenceArithmetic},

    {OpShiftLeftLogical, shift, Ir::Shl},
    {OpShiftRightLogical, shift, Ir::LShr},
    {OpShiftRightArithmetic, shift, Ir::AShr},
    {OpBitwiseAnd, integerPair, Ir::And},
    {OpBitwiseOr, integerPair, Ir::Or},
    {OpBitwiseXor, integerPair, Ir::Xor},
    {OpNot, invert},
    {OpBitCount, countBits},
    {OpBitReverse, bitField, 1, "bit_reverse"},
    {OpBitFieldInsert, bitField, 2, "bitfield_insert"},
    {OpBitFieldSExtract, bitField, 1, "bitfield_extract_signed"},
    {OpBitFieldUExtract, bitField, 1, "bitfield_extract_unsigned"},

    {OpIEqual, compare, CmpInst::ICMP_EQ},
    {OpINotEqual, compare, CmpInst::ICMP_NE},
    {OpUGreaterThan, compare, CmpInst::ICMP_UGT},
    {OpSGreaterThan, compare, CmpInst::ICMP_SGT},
    {OpUGreaterThanEqual, compare, CmpInst::ICMP_UGE},
    {OpSGreaterThanEqual, compare, CmpInst::ICMP_SGE},
    {OpULessThan, compare, CmpInst::ICMP_ULT},
    {OpSLessThan, compare, CmpInst::ICMP_SLT},
    {OpULessThanEqual, compare, CmpInst::ICMP_ULE},
    {OpSLessThanEqual, compare, CmpInst::ICMP_SLE},
    {OpFOrdEqual, compare, CmpInst::FCMP_OEQ},
    {OpFUnordEqual, compare, CmpInst::FCMP_UEQ},
    {OpFOrdNotEqual, compare, CmpInst::FCMP_ONE},
    {OpFUnordNotEqual, compare, CmpInst::FCMP_UNE},
    {OpFOrdLessThan, compare, CmpInst::FCMP_OLT},
    {OpFUnordLessThan, compare, CmpInst::FCMP_ULT},
    {OpFOrdGreaterThan, compare, CmpInst::FCMP_OGT},
    {OpFUnordGreaterThan, compare, CmpInst::FCMP_UGT},
    {OpFOrdLessThanEqual, compare, CmpInst::FCMP_OLE},
    {OpFUnordLessThanEqual, compare, CmpInst::FCMP_ULE},
    {OpFOrdGreaterThanEqual, compare, CmpInst::FCMP_OGE},
    {OpFUnordGreaterThanEqual, compare, CmpInst::FCMP_UGE},
    {OpLessOrGreater, compare, CmpInst::FCMP_ONE},
    {OpOrdered, compare, CmpInst::FCMP_ORD},
    {OpUnordered, compare, CmpInst::FCMP_UNO},
    {OpIsNan, classify, 0, "isnan"},
    {OpIsInf, classify, 0, "isinf"},
    {OpIsFinite, classify, 0, "isfinite"},
    {OpIsNormal, classify, 0, "isnormal"},
    {OpSignBitSet, classify, 0, "signbit"},

    {OpLogicalEqual, compare, CmpInst::ICMP_EQ},
    {OpLogicalNotEqual, integerPair, Ir::Xor},
    {OpLogicalAnd, integerPair, Ir::And},
    {OpLogicalOr, integerPair, Ir::Or},
    {OpLogicalNot, invert},
    {OpAny, foldBooleans, Ir::Or},
    {OpAll, foldBooleans, Ir::And},
    {OpSelect, select},
};

}  // namespace

llvm::ArrayRef<Rule> arithmeticRules() { return kRules; }

}  // namespace weft::compiler::spirv
