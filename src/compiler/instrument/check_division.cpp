#include "compiler/instrument/check_division.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/instrument/unset_values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Whether its operands matter for more than its own result.
bool usesOperands(const Instruction& instruction) {
  if (isUnchecked(instruction) || noteOf(instruction) != IrNote::None) return false;
  const BuiltinInfo& builtin = builtinOf(instruction);
  return instruction.isTerminator() || instruction.mayWriteToMemory() || isa<LoadInst>(instruction) ||
         builtin.id == Builtin::ReadImage || builtin.has(BuiltinInfo::kAccessesMemory | BuiltinInfo::kUsesSubGroups);
}

// A bad quotient is followed as an unset value is. Its origin has, in place of an object and an offset, one more than
// its component, and the type's bits if it overflowed.
class Quotients {
 public:
  explicit Quotients(CheckEmitter& emitter) : emitter_(emitter) {}

  void add(Instruction& division) {
    IRBuilder<> builder(&division);
    Value* divisor = division.getOperand(1);
    Type* type = division.getType();
    const unsigned bits = type->getScalarSizeInBits();
    Value* isZero = builder.CreateIsNull(divisor);
    Value* isBad = isZero;
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
      if (!isNever(isMinusOne)) {
        Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(bits));
        isBad = builder.CreateOr(isZero,
                                 builder.CreateAnd(isMinusOne, builder.CreateICmpEQ(division.getOperand(0), lowest)));
      }
    }
    if (isNever(isBad)) return;

    Value* which = builder.getInt32(0);
    if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
      for (unsigned component = vector->getNumElements(); component > 0; --component)
        which = builder.CreateSelect(builder.CreateExtractElement(isBad, component - 1), builder.getInt32(component),
                                     which);
      isZero = builder.CreateExtractElement(
          isZero, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, which, builder.getInt32(1)));
    }
    Value* overflowed = builder.CreateSelect(isZero, builder.getInt64(0), builder.getInt64(bits));
    sources_.push_back(
        {&division,
         {builder.CreateSExt(isBad, type), makeOrigin(builder, emitter_.addSite(division), which, overflowed)}});
  }

  void reportUses(ArrayRef<Instruction*> program) {
    for (const auto& [division, shadow] : sources_) {
      values_.addTaint(*division, shadow);
      markResults(*division);
    }
    for (Instruction* user : program)
      for (Value* operand : SmallVector<Value*>(user->operand_values()))
        if (values_.mayBeUnset(operand) && usesOperands(*user)) report(*user, operand);
  }

 private:
  static bool isNever(const Value* condition) {
    return isa<Constant>(condition) && cast<Constant>(condition)->isNullValue();
  }

  void markResults(const Instruction& division) {
    if (!divisionOf_.try_emplace(&division, &division).second) divisionOf_[&division] = nullptr;
    for (SmallVector<const Value*> pending{&division}; !pending.empty();)
      for (const User* user : pending.pop_back_val()->users()) {
        const auto [known, isNew] = divisionOf_.try_emplace(user, &division);
        if (!isNew && (known->second == &division || !known->second)) continue;
        if (!isNew) known->second = nullptr;
        pending.push_back(user);
      }
  }

  void report(Instruction& user, Value* operand) {
    const Shadow shadow = values_.of(operand);
    IRBuilder<> builder(&user);
    // A value that another work-item has passed on was reported there.
    Value* isKnown = builder.CreateICmpNE(shadow.origin, builder.getInt64(UnsetOrigin::kUnknown));
    rarely(builder, builder.CreateAnd(anyBit(builder, shadow.unset), isKnown), [&] {
      // A debugger then stops at the division.
      if (const Instruction* division = divisionOf_.lookup(operand))
        builder.SetCurrentDebugLocation(division->getDebugLoc());
      const auto field = [&](unsigned shift, unsigned bits) {
        return builder.CreateAnd(builder.CreateLShr(shadow.origin, shift), maskTrailingOnes<uint64_t>(bits));
      };
      Value* site = field(UnsetOrigin::kOffsetBits + UnsetOrigin::kObjectBits, UnsetOrigin::kSiteBits);
      Value* component =
          builder.CreateSub(field(UnsetOrigin::kOffsetBits, UnsetOrigin::kObjectBits), builder.getInt64(1));
      Value* bits = field(0, UnsetOrigin::kOffsetBits);
      Value* problem = builder.CreateSelect(builder.CreateIsNull(bits),
                                            builder.getInt32(static_cast<uint32_t>(Problem::DivisionByZero)),
                                            builder.getInt32(static_cast<uint32_t>(Problem::DivisionOverflow)));
      emitter_.report(builder, builder.CreateTrunc(site, builder.getInt32Ty()), problem,
                      {.first = component, .second = bits});
      return nullptr;
    });
  }

  CheckEmitter& emitter_;
  SmallVector<std::pair<Instruction*, Shadow>> sources_;
  UnsetValues values_;
  DenseMap<const Value*, const Instruction*> divisionOf_;  // null for a value that several lead to
};

}  // namespace

void checkDivisions(CheckEmitter& emitter) {
  const SmallVector<Instruction*> program(make_pointer_range(instructions(emitter.entry())));
  Quotients quotients(emitter);
  for (Instruction* instruction : program)
    if (instruction->isIntDivRem()) quotients.add(*instruction);
  quotients.reportUses(program);
}

}  // namespace weft::compiler
