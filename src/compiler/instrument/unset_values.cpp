#include "compiler/instrument/unset_values.hpp"

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/emitter.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

bool isZero(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

Value* either(IRBuilderBase& builder, Value* a, Value* b) {
  return isZero(a) ? b : isZero(b) ? a : builder.CreateOr(a, b);
}

unsigned componentsOf(const Type* type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 0;
}

// Wholly unset in each component where `unset` has any bit, or in all of them if the shapes differ.
Value* spread(IRBuilderBase& builder, Value* unset, Type* type) {
  if (isZero(unset)) return Constant::getNullValue(type);
  const unsigned components = componentsOf(type);
  if (componentsOf(unset->getType()) == components) return builder.CreateSExt(builder.CreateIsNotNull(unset), type);
  Value* any = anyBit(builder, unset);
  return builder.CreateSExt(components == 0 ? any : builder.CreateVectorSplat(components, any), type);
}

Value* firstOrigin(IRBuilderBase& builder, ArrayRef<Shadow> shadows) {
  Value* origin = nullptr;
  for (const Shadow& shadow : reverse(shadows))
    if (!isZero(shadow.unset) && shadow.origin != origin)
      origin = origin ? builder.CreateSelect(anyBit(builder, shadow.unset), shadow.origin, origin) : shadow.origin;
  return origin ? origin : builder.getInt64(0);
}

Value* unsetOfOperation(IRBuilderBase& builder, unsigned opcode, Value* a, Value* b, Value* unsetA, Value* unsetB) {
  Value* unset = either(builder, unsetA, unsetB);
  // A known 0 decides an `and` and a known 1 an `or`, even if the other operand's bit is unset.
  const auto mayBeOne = [&](Value* value, Value* bits) { return either(builder, value, bits); };
  const auto mayBeZero = [&](Value* value, Value* bits) { return either(builder, builder.CreateNot(value), bits); };
  // Carries reach only the higher bits.
  const auto upwards = [&](Value* bits) { return builder.CreateOr(bits, builder.CreateNeg(bits)); };
  // A factor's trailing zeros shift the other factor's unset bits up.
  const auto scaled = [&](Value* bits, Value* factor) {
    return isZero(bits) ? bits : builder.CreateMul(bits, builder.CreateAnd(factor, builder.CreateNeg(factor)));
  };
  const auto* constant = dyn_cast<ConstantInt>(b);
  if ((opcode == Instruction::UDiv || opcode == Instruction::URem) && constant && constant->getValue().isPowerOf2())
    return builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), unset, b);
  switch (opcode) {
    case Instruction::And: return builder.CreateAnd({unset, mayBeOne(a, unsetA), mayBeOne(b, unsetB)});
    case Instruction::Or: return builder.CreateAnd({unset, mayBeZero(a, unsetA), mayBeZero(b, unsetB)});
    case Instruction::Xor: return unset;
    case Instruction::Add:
    case Instruction::Sub: return upwards(unset);
    case Instruction::Mul:
      return upwards(either(builder, scaled(unsetA, mayBeOne(b, unsetB)), scaled(unsetB, mayBeOne(a, unsetA))));
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return either(builder, builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), unsetA, b),
                    spread(builder, unsetB, unset->getType()));
    default: return spread(builder, unset, unset->getType());
  }
}

// Two numbers that differ in a known bit are unequal, whatever their unset bits.
Value* unsetOfEquality(IRBuilderBase& builder, Value* a, Value* b, Value* unset) {
  Value* knownDifference = builder.CreateAnd(builder.CreateXor(a, b), builder.CreateNot(unset));
  return builder.CreateAnd(builder.CreateIsNotNull(unset), builder.CreateIsNull(knownDifference));
}

// A comparison's result is known if it is the same for the least and the greatest values that the operands may have.
Value* unsetOfOrder(IRBuilderBase& builder, const ICmpInst& compare, Value* unsetA, Value* unsetB) {
  const auto extremes = [&](Value* value, Value* unset) {
    if (compare.isSigned())
      value = builder.CreateXor(value, APInt::getSignMask(value->getType()->getScalarSizeInBits()));
    return std::pair(builder.CreateAnd(value, builder.CreateNot(unset)), builder.CreateOr(value, unset));
  };
  const auto [leastA, mostA] = extremes(compare.getOperand(0), unsetA);
  const auto [leastB, mostB] = extremes(compare.getOperand(1), unsetB);
  Value* one = builder.CreateICmp(compare.getUnsignedPredicate(), leastA, mostB);
  return builder.CreateXor(one, builder.CreateICmp(compare.getUnsignedPredicate(), mostA, leastB));
}

// Each of the first three components comes from the other two.
Value* unsetOfCross(IRBuilderBase& builder, Value* unset) {
  const unsigned components = componentsOf(unset->getType());
  const auto rotated = [&](std::array<int, 4> order) {
    return builder.CreateShuffleVector(unset, Constant::getNullValue(unset->getType()),
                                       ArrayRef(order).take_front(components));
  };
  return spread(builder, builder.CreateOr(rotated({1, 2, 0, 4}), rotated({2, 0, 1, 4})), unset->getType());
}

bool onlyMovesBits(const Instruction& instruction) {
  return isa<BitCastInst, FreezeInst, SelectInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst>(
             instruction) ||
         builtinOf(instruction).has(BuiltinInfo::kPassesBitsAround);
}

}  // namespace

Type* shadowType(Type* type) {
  if (type->isAggregateType()) return Type::getInt1Ty(type->getContext());
  return type->getWithNewType(
      Type::getIntNTy(type->getContext(), type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits()));
}

Value* makeOrigin(IRBuilderBase& builder, uint32_t site, Value* object, Value* offset) {
  Value* place =
      builder.CreateOr(builder.CreateZExt(object, builder.getInt64Ty()), uint64_t{site} << UnsetOrigin::kObjectBits);
  return builder.CreateOr(
      builder.CreateShl(place, UnsetOrigin::kOffsetBits),
      builder.CreateBinaryIntrinsic(Intrinsic::umin, offset, builder.getInt64(UnsetOrigin::kNoOffset)));
}

Shadow shadowOfOperation(IRBuilderBase& builder, unsigned opcode, Value* left, Value* right, const Shadow& leftShadow,
                         const Shadow& rightShadow) {
  return {unsetOfOperation(builder, opcode, left, right, leftShadow.unset, rightShadow.unset),
          firstOrigin(builder, {leftShadow, rightShadow})};
}

void UnsetValues::addSource(Instruction& source, const Shadow& shadow) {
  shadows_[&source] = shadow;
  reach(source);
}

void UnsetValues::addTaint(Instruction& source, const Shadow& shadow) {
  taints_[&source] = shadow;
  reach(source);
}

void UnsetValues::reach(Instruction& source) {
  reached_.insert(&source);
  for (SmallVector<const Value*> pending{&source}; !pending.empty();)
    for (const User* user : pending.pop_back_val()->users()) {
      // A value that is read from memory takes its shadow from there, not from the operands of the read.
      const bool readsMemory =
          isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(user) || builtinOf(*user).id == Builtin::ReadImage;
      if (!readsMemory && !user->getType()->isVoidTy() && reached_.insert(user).second) pending.push_back(user);
    }
}

Shadow UnsetValues::of(Value* value) {
  const Shadow shadow = trace(value);
  while (!openPhis_.empty()) {
    PHINode* phi = openPhis_.pop_back_val();
    const Shadow phis = shadows_.at(phi);
    for (const auto [incoming, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
      const Shadow other = trace(incoming);
      cast<PHINode>(phis.unset)->addIncoming(other.unset, block);
      cast<PHINode>(phis.origin)->addIncoming(other.origin, block);
    }
  }
  return shadow;
}

Shadow UnsetValues::trace(Value* value) {
  if (!mayBeUnset(value))
    return {Constant::getNullValue(shadowType(value->getType())),
            ConstantInt::get(Type::getInt64Ty(value->getContext()), 0)};
  if (const auto found = shadows_.find(value); found != shadows_.end()) return found->second;
  Shadow shadow = derive(*cast<Instruction>(value));
  if (const auto own = taints_.find(value); own != taints_.end()) {
    IRBuilder<> builder(cast<Instruction>(value));
    shadow = {either(builder, shadow.unset, own->second.unset), firstOrigin(builder, {shadow, own->second})};
  }
  return shadows_[value] = shadow;
}

Shadow UnsetValues::derive(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    openPhis_.push_back(phi);
    return {builder.CreatePHI(shadowType(phi->getType()), phi->getNumOperands()),
            builder.CreatePHI(builder.getInt64Ty(), phi->getNumOperands())};
  }
  SmallVector<Shadow> operands;
  for (Value* operand : instruction.operand_values())
    if (mayBeUnset(operand)) operands.push_back(trace(operand));
  // Where another work-item's value came from is not known.
  if (builtinOf(instruction).has(BuiltinInfo::kPassesBitsAround))
    operands.push_back({builder.getTrue(), builder.getInt64(UnsetOrigin::kUnknown)});
  Value* bits = unsetBits(builder, instruction);
  // The origin is that of the condition or of the chosen operand, never that of the other operand.
  if (const auto* select = dyn_cast<SelectInst>(&instruction);
      select && !select->getCondition()->getType()->isVectorTy()) {
    Value* chosen = builder.CreateSelect(instruction.getOperand(0), trace(instruction.getOperand(1)).origin,
                                         trace(instruction.getOperand(2)).origin);
    return {bits, firstOrigin(builder, {trace(instruction.getOperand(0)), {bits, chosen}})};
  }
  Value* origin = firstOrigin(builder, operands);
  if (onlyMovesBits(instruction)) return {bits, origin};
  if (!all_of(operands, [&](const Shadow& operand) { return computed_.contains(operand.origin); }))
    origin = builder.CreateOr(origin, UnsetOrigin::kComputed);
  computed_.insert(origin);
  return {bits, origin};
}

Value* UnsetValues::unsetBits(IRBuilderBase& builder, Instruction& instruction) {
  const auto value = [&](unsigned index) { return instruction.getOperand(index); };
  const auto unset = [&](unsigned index) { return trace(value(index)).unset; };
  Type* type = shadowType(instruction.getType());
  const auto orIfUnset = [&](unsigned selector, Value* bits) {
    return either(builder, bits, spread(builder, unset(selector), type));
  };
  const unsigned opcode = instruction.getOpcode();
  if (instruction.isBinaryOp()) return unsetOfOperation(builder, opcode, value(0), value(1), unset(0), unset(1));
  switch (opcode) {
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::BitCast: return builder.CreateCast(static_cast<Instruction::CastOps>(opcode), unset(0), type);
    case Instruction::Freeze: return unset(0);
    case Instruction::Select: return orIfUnset(0, builder.CreateSelect(value(0), unset(1), unset(2)));
    case Instruction::ExtractElement: return orIfUnset(1, builder.CreateExtractElement(unset(0), value(1)));
    case Instruction::InsertElement: return orIfUnset(2, builder.CreateInsertElement(unset(0), unset(1), value(2)));
    case Instruction::ShuffleVector:
      return shuffleAlike(builder, cast<ShuffleVectorInst>(instruction), unset(0), unset(1));
    case Instruction::ICmp:
      if (!value(0)->getType()->isIntOrIntVectorTy()) break;
      if (!cast<ICmpInst>(instruction).isEquality())
        return unsetOfOrder(builder, cast<ICmpInst>(instruction), unset(0), unset(1));
      return unsetOfEquality(builder, value(0), value(1), either(builder, unset(0), unset(1)));
    case Instruction::Call: return unsetBitsOfCall(builder, cast<CallInst>(instruction));
    default: break;
  }
  return unsetWhereOperandsAre(builder, instruction);
}

Value* UnsetValues::unsetBitsOfCall(IRBuilderBase& builder, CallInst& call) {
  const BuiltinInfo& builtin = builtinOf(call);
  Type* type = shadowType(call.getType());
  const auto callOnShadows = [&](unsigned count) {
    auto* mover = cast<CallInst>(call.clone());
    mover->dropPoisonGeneratingAnnotations();  // a shadow may look like a NaN
    for (unsigned index = 0; index < count; ++index) {
      Value* argument = call.getArgOperand(index);
      mover->setArgOperand(index, builder.CreateBitCast(trace(argument).unset, argument->getType()));
    }
    return builder.CreateBitCast(builder.Insert(mover), type);
  };
  // These only move bits, as their last arguments say: so they can move the shadows too.
  if (builtin.has(BuiltinInfo::kPicksBits)) {
    const unsigned moved = call.arg_size() - (builtin.id == Builtin::BitField ? 2 : 1);
    Value* unset = callOnShadows(moved);
    for (Value* selector : drop_begin(call.args(), moved))
      unset = either(builder, unset, spread(builder, trace(selector).unset, type));
    return unset;
  }
  if (builtin.has(BuiltinInfo::kPassesBitsAround))
    return callOnShadows(builtinName(call).starts_with("intel_") ? call.arg_size() - 1 : 1);
  if (builtinName(call).contains("_scan_exclusive_")) return Constant::getNullValue(type);  // its operand has no part
  // These move the bits of all their arguments, always in the same way.
  const bool convertsInteger = builtin.id == Builtin::Convert && !builtinName(call).contains("_sat") &&
                               call.getType()->isIntOrIntVectorTy() &&
                               call.getArgOperand(0)->getType()->isIntOrIntVectorTy();
  if (convertsInteger || builtin.has(BuiltinInfo::kMovesBits)) return callOnShadows(call.arg_size());
  // One known sign bit decides the result: a 1 for `any`, a 0 for `all`.
  if (builtin.id == Builtin::Any || builtin.id == Builtin::All) {
    Value* signs = trace(call.getArgOperand(0)).unset;
    Value* decisive = builtin.id == Builtin::Any ? call.getArgOperand(0) : builder.CreateNot(call.getArgOperand(0));
    Value* isDecided = anyBit(builder, builder.CreateIsNeg(builder.CreateAnd(decisive, builder.CreateNot(signs))));
    return builder.CreateZExt(
        builder.CreateAnd(anyBit(builder, builder.CreateIsNeg(signs)), builder.CreateNot(isDecided)), type);
  }
  Value* unset = unsetWhereOperandsAre(builder, call);
  if (builtin.id == Builtin::Cross) return unsetOfCross(builder, unset);
  return builtin.id == Builtin::Normalize ? spread(builder, anyBit(builder, unset), type) : unset;
}

Value* UnsetValues::unsetWhereOperandsAre(IRBuilderBase& builder, Instruction& instruction) {
  Type* type = shadowType(instruction.getType());
  Value* unset = Constant::getNullValue(type);
  for (Value* operand : instruction.operand_values())
    if (mayBeUnset(operand)) unset = either(builder, unset, spread(builder, trace(operand).unset, type));
  return unset;
}

}  // namespace weft::compiler
