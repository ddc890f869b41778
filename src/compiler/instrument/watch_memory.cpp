#include "compiler/instrument/watch_memory.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/instrument/unset_values.hpp"
#include "compiler/instrument/watch_images.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint8_t kAllSet = 0xff;

// The opcode whose rule for unset bits an atomic follows. SDiv stands for any update that mixes its operands' bits.
unsigned opcodeOf(const Instruction& atomic) {
  const auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  if (update && update->getOperation() == AtomicRMWInst::And) return Instruction::And;
  return update && update->getOperation() == AtomicRMWInst::Or ? Instruction::Or : Instruction::SDiv;
}

// Clang stores a 3-vector with an undefined fourth component, which must not make equal stores differ.
Value* withDefinedPadding(IRBuilderBase& builder, Value* value) {
  Type* component = value->getType()->getScalarType();
  if (auto* constant = dyn_cast<Constant>(value))
    return Constant::replaceUndefsWith(constant, Constant::getNullValue(component));
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  if (!shuffle || !shuffle->increasesLength() || !isa<UndefValue>(shuffle->getOperand(1))) return value;
  Value* narrow = shuffle->getOperand(0);
  return builder.CreateShuffleVector(narrow, Constant::getNullValue(narrow->getType()), shuffle->getShuffleMask());
}

bool isNumber(const Value& value) {
  return value.getType()->isIntOrIntVectorTy() || value.getType()->isFPOrFPVectorTy();
}

// The bytes of a scalar or a vector, eight to an i64.
void appendPieces(IRBuilderBase& builder, Value* value, SmallVectorImpl<Value*>& pieces) {
  value = builder.CreateBitCast(value, shadowType(value->getType()));
  const auto* vector = dyn_cast<FixedVectorType>(value->getType());
  const unsigned bits = value->getType()->getScalarSizeInBits();
  for (unsigned component = 0; component < (vector ? vector->getNumElements() : 1); ++component) {
    Value* part = builder.CreateZExtOrTrunc(vector ? builder.CreateExtractElement(value, component) : value,
                                            builder.getInt64Ty());
    if (const unsigned shift = component * bits % 64; shift != 0)
      pieces.back() = builder.CreateOr(pieces.back(), builder.CreateShl(part, shift));
    else
      pieces.push_back(part);
  }
}

// In shadow memory a 1 means set, the inverse of a value's shadow, so that a new buffer's shadow is untouched zeros.
class MemoryWatcher {
 public:
  MemoryWatcher(CheckEmitter& emitter, PointerOrigins& origins)
      : emitter_(emitter),
        origins_(origins),
        builder_(emitter.entry().getContext()),
        followsUnset_(emitter.checksAny(check::kShadowedKinds)) {}

  void run(ArrayRef<MemoryOperation> operations, ArrayRef<ImageCall> imageCalls, ArrayRef<WeakVH> decisions) {
    if (followsUnset_) watchDeclarations();
    for (const MemoryOperation& operation : operations) watchRead(operation);
    for (const ImageCall& image : imageCalls)
      if (!image.color()) watchImageRead(emitter_, values_, image);

    for (const MemoryOperation& operation : operations) {
      for (const MemoryAccess& access : operation.accesses)
        requireSet(*operation.guard, access.pointer, Problem::UnsetAddress, access.site, access.provenance.object);
      watchWrite(operation);
    }
    for (const ImageCall& image : imageCalls) {
      requireCoordinates(emitter_, values_, image);
      if (image.color()) watchImageWrite(emitter_, values_, image);
    }
    for (Value* decision : decisions)
      if (decision) requireDecidable(*cast<Instruction>(decision));
  }

 private:
  void watchDeclarations() {
    SmallVector<Instruction*> notes;
    for (Instruction& instruction : instructions(emitter_.entry()))
      if (is_contained({IrNote::Unset, IrNote::Declare}, noteOf(instruction))) notes.push_back(&instruction);
    for (Instruction* note : notes) {
      builder_.SetInsertPoint(note);
      if (noteOf(*note) == IrNote::Unset) {
        addUnsetVariable(*note);
      } else if (auto* slot = dyn_cast<AllocaInst>(note->getOperand(0))) {
        const uint64_t bytes = *slot->getAllocationSize(slot->getDataLayout());
        for (AllocaInst* zeroed : {slot, shadowSlot(*slot)})
          builder_.CreateMemSet(zeroed, builder_.getInt8(0), bytes, slot->getAlign());
      }
    }
  }

  void addUnsetVariable(Instruction& note) {
    if (note.use_empty()) return;
    const auto [name, declared] = variableOf(note);
    const uint32_t object = emitter_.addObject({.name = name.str(), .declared = emitter_.frameOf(declared)});
    values_.addSource(note,
                      {Constant::getAllOnesValue(shadowType(note.getType())),
                       makeOrigin(builder_, emitter_.addSite(note), builder_.getInt32(object), builder_.getInt64(0))});
  }

  AllocaInst* shadowSlot(AllocaInst& slot) {
    AllocaInst*& shadow = shadowSlots_[&slot];
    if (shadow) return shadow;
    IRBuilder<> top = emitter_.top();
    shadow = top.CreateAlloca(slot.getAllocatedType());
    shadow->setAlignment(slot.getAlign());
    if (!slot.getAllocatedType()->isAggregateType())  // for the hidden component of a 3-vector
      top.CreateMemSet(shadow, top.getInt8(kAllSet), *slot.getAllocationSize(slot.getDataLayout()), slot.getAlign());
    return shadow;
  }

  // Program-scope constants are always set, and nothing can race on them.
  bool isProgramConstant(const MemoryAccess& access) const {
    return access.space() == kConstantSpace &&
           all_of(origins_.possibleObjects(access.provenance),
                  [&](uint32_t object) { return isa_and_nonnull<GlobalVariable>(origins_.startOf(object)); });
  }

  // Whether the code can find the shadow of whichever object it is, and so needs no call for that.
  bool hasKnownShadow(const MemoryAccess& access) const {
    const bool mayBeSystemMemory = emitter_.entry().hasFnAttribute(kHasInnerPointer);
    return all_of(origins_.possibleObjects(access.provenance), [&](uint32_t object) {
      const bool isArgument = object < objectOfArgument(emitter_.kernel().args.size());
      return object != kUnknownObject && emitter_.tables().objects[object].space == access.space() &&
             (access.space() == kLocalSpace || (isArgument && !mayBeSystemMemory));
    });
  }

  // `data` is what a plain store stores, or where a block copy takes that from.
  Value* callForItem(const MemoryAccess& access, StringRef symbol, Value* data, bool isBlock) {
    SmallVector<Value*> operands{access.provenance.object, access.provenance.offset, access.bytes};
    if (symbol == kCheckWrite) {
      Value* address = ConstantPointerNull::get(builder_.getPtrTy());
      if (data && isBlock)
        address = builder_.CreateAddrSpaceCast(data, builder_.getPtrTy());
      else if (data && cast<ConstantInt>(access.bytes)->getZExtValue() <= kMaxAlignment)
        builder_.CreateAlignedStore(withDefinedPadding(builder_, data), address = emitter_.staging(), Align(1));
      operands.push_back(address);
    }
    return emitter_.call(builder_, symbol, builder_.getPtrTy(), access.site, operands);
  }

  void callForGang(const MemoryAccess& access, Value* stored) {
    Type* word = builder_.getInt64Ty();
    SmallVector<Value*> operands{
        builder_.CreateAdd(access.provenance.offset,
                           builder_.CreateShl(builder_.CreateZExt(access.provenance.object, word), kGangOffsetBits))};
    if (stored) appendPieces(builder_, withDefinedPadding(builder_, stored), operands);
    emitter_.callForGang(builder_, kCheckGangAccess, access.site, operands);
  }

  // Tells the runtime of the access. Returns the address of its shadow, or null if it is all set or of no interest.
  Value* announce(const MemoryAccess& access, StringRef symbol, Value* data = nullptr, bool isBlock = false) {
    const Provenance& from = access.provenance;
    if (access.space() == kPrivateSpace) {
      if (!followsUnset_) return nullptr;
      Value* start = origins_.choose(builder_, from, [&](uint32_t object) -> Value* {
        auto* slot = dyn_cast_or_null<AllocaInst>(origins_.startOf(object));
        return slot ? shadowSlot(*slot) : nullptr;
      });
      return start ? builder_.CreatePtrAdd(start, from.offset) : nullptr;
    }
    if (isProgramConstant(access)) return nullptr;
    if (!hasKnownShadow(access)) {
      Value* bits = callForItem(access, symbol, data, isBlock);
      return followsUnset_ ? bits : nullptr;
    }
    const uint64_t bytes = emitter_.tables().sites[access.site].bytes;
    const bool suitsGang =
        bytes != 0 && (symbol != kCheckWrite || (!isBlock && bytes <= kMaxGangStoreBytes && isNumber(*data)));
    rarely(builder_, emitter_.isWatched(builder_, access.site), [&] {
      suitsGang ? callForGang(access, data) : void(callForItem(access, symbol, data, isBlock));
      return nullptr;
    });
    if (!followsUnset_) return nullptr;
    return builder_.CreatePtrAdd(
        origins_.choose(builder_, from, [&](uint32_t object) { return emitter_.shadowOf(object); }), from.offset);
  }

  Shadow loadShadow(const MemoryAccess& access, Value* bits, Type* type) {
    return {builder_.CreateNot(builder_.CreateAlignedLoad(shadowType(type), bits, Align(1))),
            makeOrigin(builder_, access.site, access.provenance.object, access.provenance.offset)};
  }

  // A buffer counts as set once the finding is made, so that one bug does not raise one in each later kernel.
  void storeShadow(const MemoryAccess& access, Value* bits, const Shadow& shadow) {
    Value* set = builder_.CreateNot(shadow.unset);
    Value* isUnset = anyBit(builder_, shadow.unset);
    const Provenance& to = access.provenance;
    if (access.space() != kGlobalSpace || emitter_.tables().sites[access.site].copiesStruct) {
      builder_.CreateAlignedStore(set, bits, Align(1));
      rarely(builder_, access.space() == kGlobalSpace ? builder_.getFalse() : isUnset, [&] {
        return emitter_.call(builder_, kCheckKeepUnset, builder_.getVoidTy(), access.site,
                             {to.object, to.offset, shadow.origin});
      });
      return;
    }
    Constant* allSet = Constant::getAllOnesValue(set->getType());
    builder_.CreateAlignedStore(allSet, bits, Align(1));
    if (values_.isSurelyComputed(shadow))
      return emitter_.reportIf(builder_, isUnset, Problem::UnsetStore, access.site, {to.object, shadow.origin});
    // Only the runtime knows whether this is a copy of a struct's padding.
    rarely(builder_, isUnset, [&] {
      Value* isPadding =
          emitter_.call(builder_, kCheckUnsetCopy, builder_.getInt32Ty(), access.site, {to.object, shadow.origin});
      return builder_.CreateAlignedStore(builder_.CreateSelect(builder_.CreateIsNull(isPadding), allSet, set), bits,
                                         Align(1));
    });
  }

  void watchRead(const MemoryOperation& operation) {
    Instruction& instruction = *operation.instruction;
    if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return;
    const MemoryAccess& access = operation.accesses.front();
    const bool isLoad = isa<LoadInst>(instruction);
    builder_.SetInsertPoint(&instruction);
    Value* bits = announce(access, kCheckAccess);
    if (!bits || (isLoad && instruction.getType()->isAggregateType())) return;
    Shadow shadow = loadShadow(access, bits, (isLoad ? &instruction : instruction.getOperand(1))->getType());
    if (!isLoad) updated_[&instruction] = {bits, shadow};
    if (isa<AtomicCmpXchgInst>(instruction)) shadow.unset = anyBit(builder_, shadow.unset);
    values_.addSource(instruction, shadow);
  }

  void watchWrite(const MemoryOperation& operation) {
    Instruction& instruction = *operation.instruction;
    const MemoryAccess& access = operation.accesses.front();
    builder_.SetInsertPoint(&instruction);
    if (auto* store = dyn_cast<StoreInst>(&instruction))
      watchStore(access, store->getValueOperand());
    else if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
      watchBlock(*block, operation);
    else if (updated_.contains(&instruction))
      watchUpdate(access, instruction);
  }

  void watchStore(const MemoryAccess& access, Value* value) {
    const bool isAggregate = value->getType()->isAggregateType();
    const Shadow shadow = isAggregate ? Shadow() : values_.of(value);
    const bool isAtomic = emitter_.tables().sites[access.site].kind == CheckSite::Atomic;
    Value* bits = isAtomic ? announce(access, kCheckAccess) : announce(access, kCheckWrite, value);
    if (bits && isAggregate) builder_.CreateMemSet(bits, builder_.getInt8(kAllSet), access.bytes, Align(1));
    if (!bits || isAggregate) return;
    // Bits that begin here have no earlier origin for the runtime to keep.
    if (const auto* note = dyn_cast<Instruction>(value); note && noteOf(*note) == IrNote::Unset)
      builder_.CreateAlignedStore(builder_.CreateNot(shadow.unset), bits, Align(1));
    else
      storeShadow(access, bits, shadow);
  }

  // True for a block that is too long to test in line.
  Value* mayHaveUnset(Value* bits, Value* bytes) {
    const auto* fixed = dyn_cast<ConstantInt>(bytes);
    if (!fixed || fixed->uge(kMaxAlignment + 1)) return builder_.getTrue();
    const uint64_t step = MinAlign(fixed->getZExtValue(), 4);
    Type* word = builder_.getIntNTy(8 * step);
    Value* set = Constant::getAllOnesValue(word);
    for (uint64_t index = 0; index < fixed->getZExtValue() / step; ++index)
      set = builder_.CreateAnd(
          builder_.CreateAlignedLoad(word, builder_.CreateConstGEP1_64(word, bits, index), Align(1)), set);
    return builder_.CreateIsNotNull(builder_.CreateNot(set));
  }

  // A copy of a struct carries its padding and its unset members along. The runtime judges whether that is a finding.
  void watchBlock(MemIntrinsic& block, const MemoryOperation& operation) {
    const MemoryAccess& to = operation.accesses.front();
    const MemoryAccess& from = operation.accesses.back();
    auto* copy = dyn_cast<MemTransferInst>(&block);
    Value* source = operation.accesses.size() == 2 ? announce(from, kCheckAccess) : nullptr;
    Value* target = announce(to, kCheckWrite, copy ? copy->getRawSource() : nullptr, /*isBlock=*/true);
    if (target && !source) builder_.CreateMemSet(target, builder_.getInt8(kAllSet), block.getLength(), Align(1));
    if (!target || !source) return;
    Value* bringsUnset = mayHaveUnset(source, to.bytes);
    builder_.CreateMemMove(target, Align(1), source, Align(1), block.getLength());
    rarely(builder_, bringsUnset, [&] {
      Value* origin = makeOrigin(builder_, from.site, from.provenance.object, from.provenance.offset);
      if (to.space() != kGlobalSpace)
        return emitter_.call(builder_, kCheckMoveUnset, builder_.getVoidTy(), to.site,
                             {to.provenance.object, to.provenance.offset, to.bytes, origin});
      return emitter_.call(
          builder_, kCheckBlockStore, builder_.getVoidTy(), to.site,
          {to.provenance.object, builder_.CreateAddrSpaceCast(target, builder_.getPtrTy()), to.bytes, origin});
    });
  }

  void watchUpdate(const MemoryAccess& access, Instruction& atomic) {
    const auto [bits, old] = updated_.at(&atomic);
    Value* operand = atomic.getOperand(atomic.getNumOperands() - 1);
    Shadow result = values_.of(operand);
    builder_.SetInsertPoint(atomic.getNextNode());
    builder_.SetCurrentDebugLocation(atomic.getDebugLoc());
    const auto* update = dyn_cast<AtomicRMWInst>(&atomic);
    if (!update || update->getOperation() != AtomicRMWInst::Xchg)
      result = shadowOfOperation(builder_, opcodeOf(atomic), &atomic, operand, old, result);
    // Nearly always, both the old value and the operand are set.
    rarely(builder_, anyBit(builder_, builder_.CreateOr(old.unset, result.unset)), [&] {
      storeShadow(access, bits, result);
      return nullptr;
    });
  }

  // Clang places a branch at its keyword, and the condition's own place says more.
  void requireDecidable(Instruction& decision) {
    Value* condition = decision.getOperand(0);
    if (!values_.mayBeUnset(condition)) return;
    const auto& test = *cast<Instruction>(condition);
    const bool isPlaced = !isa<PHINode, CallInst>(test) && test.getDebugLoc() && test.hasOneUse();
    requireSet(decision, condition, Problem::UnsetBranch, emitter_.addSite(isPlaced ? test : decision), nullptr);
  }

  void requireSet(Instruction& before, Value* value, Problem problem, uint32_t site, Value* object) {
    if (!values_.mayBeUnset(value)) return;
    const Shadow shadow = values_.of(value);
    builder_.SetInsertPoint(&before);
    emitter_.reportIf(builder_, anyBit(builder_, shadow.unset), problem, site, {object, shadow.origin});
  }

  CheckEmitter& emitter_;
  PointerOrigins& origins_;
  IRBuilder<> builder_;
  bool followsUnset_;
  UnsetValues values_;
  DenseMap<AllocaInst*, AllocaInst*> shadowSlots_;
  DenseMap<Instruction*, std::pair<Value*, Shadow>> updated_;  // for an atomic: its shadow's address and old value
};

}  // namespace

void watchMemory(CheckEmitter& emitter, PointerOrigins& origins, ArrayRef<MemoryOperation> operations,
                 ArrayRef<ImageCall> imageCalls, ArrayRef<WeakVH> decisions) {
  MemoryWatcher(emitter, origins).run(operations, imageCalls, decisions);
}

}  // namespace weft::compiler
