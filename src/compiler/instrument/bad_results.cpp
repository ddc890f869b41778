#include "compiler/instrument/bad_results.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A bad result is described by an UnsetOrigin. The object field holds the component plus 1, and the offset field holds
// the problem, shifted above the type's width in bits.
constexpr unsigned kProblemShift = 8;

// Whether its operands matter for more than its own result.
bool usesOperands(const Instruction& instruction) {
  if (isUnchecked(instruction) || noteOf(instruction) != IrNote::None) return false;
  const BuiltinInfo& builtin = builtinOf(instruction);
  return instruction.isTerminator() || instruction.mayWriteToMemory() || isa<LoadInst>(instruction) ||
         builtin.id == Builtin::ReadImage || builtin.has(BuiltinInfo::kAccessesMemory | BuiltinInfo::kUsesSubGroups);
}

}  // namespace

BadResults::BadResults(CheckEmitter& emitter)
    : emitter_(emitter), program_(make_pointer_range(instructions(emitter.entry()))) {}

void BadResults::add(Instruction& operation, Value* isBad, Value* problem, CheckSite site) {
  if (isa<Constant>(isBad) && cast<Constant>(isBad)->isNullValue()) return;
  IRBuilder<> builder(&operation);
  Type* type = operation.getType();
  Value* which = builder.getInt32(0);
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    for (unsigned component = vector->getNumElements(); component > 0; --component)
      which =
          builder.CreateSelect(builder.CreateExtractElement(isBad, component - 1), builder.getInt32(component), which);
  if (problem->getType()->isVectorTy())
    problem = builder.CreateExtractElement(
        problem, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, which, builder.getInt32(1)));
  Value* details = builder.CreateOr(builder.CreateShl(builder.CreateZExt(problem, builder.getInt64Ty()), kProblemShift),
                                    type->getScalarSizeInBits());
  sources_.push_back({&operation,
                      {builder.CreateSExt(isBad, type),
                       makeOrigin(builder, emitter_.addSite(operation, std::move(site)), which, details)}});
}

void BadResults::reportUses() {
  for (const auto& [operation, shadow] : sources_) {
    values_.addTaint(*operation, shadow);
    markResults(*operation);
  }
  for (Instruction* user : program_)
    for (Value* operand : SmallVector<Value*>(user->operand_values()))
      if (values_.mayBeUnset(operand) && usesOperands(*user)) report(*user, operand);
}

void BadResults::markResults(const Instruction& operation) {
  if (!sourceOf_.try_emplace(&operation, &operation).second) sourceOf_[&operation] = nullptr;
  for (SmallVector<const Value*> pending{&operation}; !pending.empty();)
    for (const User* user : pending.pop_back_val()->users()) {
      const auto [known, isNew] = sourceOf_.try_emplace(user, &operation);
      if (!isNew && (known->second == &operation || !known->second)) continue;
      if (!isNew) known->second = nullptr;
      pending.push_back(user);
    }
}

void BadResults::report(Instruction& user, Value* operand) {
  const Shadow shadow = values_.of(operand);
  IRBuilder<> builder(&user);
  // A value that another work-item has passed on was reported there.
  Value* isKnown = builder.CreateICmpNE(shadow.origin, builder.getInt64(UnsetOrigin::kUnknown));
  rarely(builder, builder.CreateAnd(anyBit(builder, shadow.unset), isKnown), [&] {
    // The report gets the place of the faulty operation, so that a debugger stops there.
    if (const Instruction* source = sourceOf_.lookup(operand)) builder.SetCurrentDebugLocation(source->getDebugLoc());
    const auto field = [&](unsigned shift, unsigned bits) {
      return builder.CreateAnd(builder.CreateLShr(shadow.origin, shift), maskTrailingOnes<uint64_t>(bits));
    };
    Value* site = field(UnsetOrigin::kOffsetBits + UnsetOrigin::kObjectBits, UnsetOrigin::kSiteBits);
    Value* component =
        builder.CreateSub(field(UnsetOrigin::kOffsetBits, UnsetOrigin::kObjectBits), builder.getInt64(1));
    Value* problem = field(kProblemShift, UnsetOrigin::kOffsetBits - kProblemShift);
    emitter_.report(builder, builder.CreateTrunc(site, builder.getInt32Ty()),
                    builder.CreateTrunc(problem, builder.getInt32Ty()),
                    {.first = component, .second = field(0, kProblemShift)});
    return nullptr;
  });
}

}  // namespace weft::compiler
