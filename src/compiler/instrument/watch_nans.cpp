#include "compiler/instrument/watch_nans.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMaxShownOperands = 3;
constexpr unsigned kMaxShownComponents = 4;

unsigned componentsOf(const Value* value) {
  const auto* vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 1;
}

bool isReal(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }
bool isOwn(const MemoryAccess& access) { return access.space() == kPrivateSpace || access.space() == kLocalSpace; }

// An integer may hold a real number's bits.
bool mayHoldReal(const Value* value) {
  return isReal(value) || (value->getType()->isIntOrIntVectorTy() &&
                           is_contained({16U, 32U, 64U}, value->getType()->getScalarSizeInBits()));
}

// The operands whose components it passes on as they are.
SmallVector<Value*, 2> movedOperands(Instruction& instruction) {
  if (isa<PHINode, FreezeInst, ShuffleVectorInst>(instruction))
    return SmallVector<Value*, 2>(instruction.operand_values());
  if (isa<SelectInst>(instruction)) return {instruction.getOperand(1), instruction.getOperand(2)};
  if (isa<InsertElementInst>(instruction)) return {instruction.getOperand(0), instruction.getOperand(1)};
  if (isa<ExtractElementInst>(instruction) ||
      (isa<BitCastInst>(instruction) && componentsOf(&instruction) == componentsOf(instruction.getOperand(0))))
    return {instruction.getOperand(0)};
  return {};
}

bool computesReal(const Instruction& instruction) {
  if (!isReal(&instruction) || isa<BitCastInst>(instruction)) return false;
  if (!isa<CallInst>(instruction)) return isa<BinaryOperator, UnaryOperator, CastInst>(instruction);
  return noteOf(instruction) != IrNote::Unset && builtinOf(instruction).id != Builtin::ReadImage &&
         builtinName(instruction) != "nan";
}

StringRef nameOfOperation(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::FAdd: return "+";
    case Instruction::FSub: return "-";
    case Instruction::FMul: return "*";
    case Instruction::FDiv: return "/";
    case Instruction::Call: break;
    default: return "the conversion of ";
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (!intrinsic) return builtinName(instruction);
  return intrinsic->getIntrinsicID() == Intrinsic::fmuladd
             ? "*+"
             : Intrinsic::getBaseName(intrinsic->getIntrinsicID()).rsplit('.').second;
}

class NanWatcher {
 public:
  NanWatcher(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations, ArrayRef<ImageCall> imageCalls)
      : emitter_(emitter), operations_(operations), imageCalls_(imageCalls), builder_(emitter.entry().getContext()) {}

  void run() {
    findOwnLoads();
    findWhatIsStored();
    SmallVector<Instruction*> ordered;
    for (BasicBlock* block : ReversePostOrderTraversal(&emitter_.entry()))
      for (Instruction& instruction : *block)
        if (stored_.contains(&instruction)) ordered.push_back(&instruction);
    for (Instruction* instruction : ordered)
      if (Value* tokens = follow(*instruction)) tokens_[instruction] = tokens;
    for (Instruction* instruction : ordered)
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(tokens_.at(phi))->addIncoming(tokensOf(value), block);
    for (Instruction* instruction : ordered)
      if (builtinOf(*instruction).has(BuiltinInfo::kUsesSubGroups)) shareOperands(*cast<CallInst>(instruction));
    for (const MemoryOperation& operation : operations_) watch(operation);
    for (const ImageCall& image : imageCalls_)
      if (image.color()) watchStore(*image.call, image.color(), image.site, image.object, builder_.getInt64(0), false);
  }

 private:
  static Value* valueStoredBy(const Instruction& access) {
    if (isa<StoreInst>(access)) return access.getOperand(0);
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(access.getNumOperands() - 1) : nullptr;
  }

  // Finds the loads from private and local objects in which the kernel stores real numbers.
  void findOwnLoads() {
    DenseSet<uint32_t> withReals;
    for (const MemoryOperation& operation : operations_)
      if (const Value* value = valueStoredBy(*operation.instruction); value && isReal(value))
        withReals.insert_range(emitter_.tables().sites[operation.accesses.front().site].objects);
    for (const MemoryOperation& operation : operations_) {
      const MemoryAccess& access = operation.accesses.front();
      const Instruction* load = operation.instruction;
      if (isa<LoadInst>(load) && isOwn(access) && mayHoldReal(load) &&
          (isReal(load) || any_of(emitter_.tables().sites[access.site].objects,
                                  [&](uint32_t object) { return withReals.contains(object); })))
        ownLoads_[load] = &access;
    }
  }

  void findWhatIsStored() {
    const auto add = [&](Value* value) {
      if (auto* instruction = dyn_cast_or_null<Instruction>(value); instruction && mayHoldReal(value))
        stored_.insert(instruction);
    };
    for (const MemoryOperation& operation : operations_) add(valueStoredBy(*operation.instruction));
    for (const ImageCall& image : imageCalls_) add(image.color());
    for (size_t next = 0; next < stored_.size();) {  // it grows meanwhile
      Instruction& instruction = *stored_[next++];
      for_each(movedOperands(instruction), add);
      if (computesReal(instruction)) for_each(make_filter_range(instruction.operand_values(), isReal), add);
    }
  }

  Constant* noTokens(const Value* value) {
    return Constant::getNullValue(value->getType()->getWithNewType(builder_.getInt32Ty()));
  }

  Value* tokensOf(Value* value) { return tokens_.lookup_or(value, noTokens(value)); }

  // Tests the exponent's bits, as the relaxed-math options would fold a floating-point comparison away.
  Value* isNotFinite(Value* value) {
    const unsigned bits = value->getType()->getScalarSizeInBits();
    Type* type = value->getType()->getWithNewType(builder_.getIntNTy(bits));
    Constant* exponent = ConstantInt::get(type, APInt::getBitsSet(bits,
                                                                  bits == 16   ? 10
                                                                  : bits == 32 ? 23
                                                                               : 52,
                                                                  bits - 1));
    return builder_.CreateICmpEQ(builder_.CreateAnd(builder_.CreateBitCast(value, type), exponent), exponent);
  }

  // The greatest of the components of `parts`, in each component of `shape`.
  Value* spread(Value* parts, const Value* shape) {
    if (parts->getType()->isVectorTy()) parts = builder_.CreateIntMaxReduce(parts);
    return shape->getType()->isVectorTy() ? builder_.CreateVectorSplat(componentsOf(shape), parts) : parts;
  }

  Value* follow(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      return PHINode::Create(noTokens(phi)->getType(), phi->getNumOperands(), "", phi->getIterator());
    const SmallVector<Value*, 2> moved = movedOperands(instruction);
    if (isa<BitCastInst, FreezeInst>(instruction)) return moved.empty() ? nullptr : tokens_.lookup(moved.front());
    builder_.SetInsertPoint(instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (isa<SelectInst>(instruction))
      return builder_.CreateSelect(instruction.getOperand(0), tokensOf(moved[0]), tokensOf(moved[1]));
    if (isa<ExtractElementInst>(instruction))
      return builder_.CreateExtractElement(tokensOf(moved[0]), instruction.getOperand(1));
    if (isa<InsertElementInst>(instruction))
      return builder_.CreateInsertElement(tokensOf(moved[0]), tokensOf(moved[1]), instruction.getOperand(2));
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) return shuffleTokens(*shuffle);
    const MemoryAccess* access = ownLoads_.lookup(&instruction);
    if (!access && !computesReal(instruction)) return nullptr;
    Value* isBad = isNotFinite(&instruction);
    const auto findTokens = [&] {
      Value* tokens = access ? recall(instruction, *access) : inheritOrMake(instruction, isBad);
      return builder_.CreateSelect(isBad, tokens, noTokens(&instruction));
    };
    return rarely(builder_, anyBit(builder_, isBad), findTokens, noTokens(&instruction));
  }

  Value* shuffleTokens(const ShuffleVectorInst& shuffle) {
    return shuffleAlike(builder_, shuffle, tokensOf(shuffle.getOperand(0)), tokensOf(shuffle.getOperand(1)));
  }

  Value* recall(Instruction& load, const MemoryAccess& access) {
    emitter_.call(builder_, kCheckLoadNan, builder_.getVoidTy(), access.site,
                  {access.provenance.object, access.provenance.offset, builder_.getInt32(componentsOf(&load)),
                   emitter_.staging()});
    return builder_.CreateAlignedLoad(noTokens(&load)->getType(), emitter_.staging(), Align(1));
  }

  Value* inheritOrMake(Instruction& operation, Value* isBad) {
    const BuiltinInfo& builtin = builtinOf(operation);
    const bool mixes =
        is_contained({Builtin::Cross, Builtin::Normalize}, builtin.id) || builtin.has(BuiltinInfo::kPicksBits);
    const auto isAlongside = [&](const Value* operand) {
      return !mixes && componentsOf(operand) == componentsOf(&operation);
    };
    Value* inherited = noTokens(&operation);
    Value* wasBad = Constant::getNullValue(isBad->getType());
    for (Value* operand : operation.operand_values()) {
      if (!isReal(operand)) continue;
      const auto shaped = [&](Value* parts) { return isAlongside(operand) ? parts : spread(parts, &operation); };
      inherited = builder_.CreateSelect(builder_.CreateIsNull(inherited), shaped(tokensOf(operand)), inherited);
      wasBad = builder_.CreateOr(wasBad, shaped(isNotFinite(operand)));
    }
    // A note only stands for the call before it.
    if (noteOf(operation) != IrNote::None) return inherited;
    if (builtin.has(BuiltinInfo::kUsesSubGroups))
      return builder_.CreateSelect(builder_.CreateIsNull(inherited), spread(share(builder_.getInt32(0)), &operation),
                                   inherited);
    Value* isNew = builder_.CreateAnd(isBad, builder_.CreateNot(wasBad));
    Value* token = rarely(
        builder_, anyBit(builder_, isNew), [&] { return make(operation, isNew, isAlongside); }, builder_.getInt32(0));
    return builder_.CreateSelect(isNew, spread(token, &operation), inherited);
  }

  Value* share(Value* token) { return emitter_.call(builder_, kCheckShareNan, builder_.getInt32Ty(), 0, token); }

  void shareOperands(CallInst& call) {
    for (Value* operand : make_filter_range(call.args(), isReal)) {
      builder_.SetInsertPoint(&call);
      Value* token = spread(tokensOf(operand), builder_.getInt32(0));
      rarely(builder_, builder_.CreateIsNotNull(token), [&] {
        share(token);
        return nullptr;
      });
    }
  }

  // Hands the runtime NanOperands for the first component that is new.
  Value* make(Instruction& operation, Value* isNew, function_ref<bool(const Value*)> isAlongside) {
    Value* which = builder_.getInt32(0);
    for (unsigned component = componentsOf(&operation); component-- > 0 && operation.getType()->isVectorTy();)
      which =
          builder_.CreateSelect(builder_.CreateExtractElement(isNew, component), builder_.getInt32(component), which);
    unsigned staged = 0;
    const auto stage = [&](Value* value, Value* component) {
      if (value->getType()->isVectorTy()) value = builder_.CreateExtractElement(value, component);
      Type* real = builder_.getDoubleTy();
      value = isReal(value) ? builder_.CreateFPExt(value, real) : builder_.CreateSIToFP(value, real);
      builder_.CreateStore(value, builder_.CreateConstInBoundsGEP1_64(real, emitter_.staging(), staged++));
    };
    stage(&operation, which);
    CheckSite site{.kind = CheckSite::Real, .operation = nameOfOperation(operation).str()};
    for (Value* operand : operation.operand_values()) {
      if (operand->getType()->isPointerTy() || site.operandSizes.size() == kMaxShownOperands) continue;
      site.bytes = std::max<uint64_t>(site.bytes, operand->getType()->getScalarSizeInBits() / 8);
      const unsigned shown = isAlongside(operand) ? 1 : std::min(componentsOf(operand), kMaxShownComponents);
      for (unsigned component = 0; component < shown; ++component)
        stage(operand, isAlongside(operand) ? which : builder_.getInt32(component));
      site.operandSizes.push_back(shown);
    }
    return emitter_.call(builder_, kCheckMakeNan, builder_.getInt32Ty(), emitter_.addSite(operation, std::move(site)),
                         emitter_.staging());
  }

  void watch(const MemoryOperation& operation) {
    const MemoryAccess& to = operation.accesses.front();
    if (Value* value = valueStoredBy(*operation.instruction); value && mayHoldReal(value))
      watchStore(*operation.instruction, value, to.site, to.provenance.object, to.provenance.offset, isOwn(to));
    const MemoryAccess& from = operation.accesses.back();
    if (!isa<MemTransferInst>(operation.instruction) || (!isOwn(to) && !isOwn(from))) return;
    builder_.SetInsertPoint(operation.instruction->getNextNode());
    builder_.SetCurrentDebugLocation(operation.instruction->getDebugLoc());
    emitter_.call(
        builder_, kCheckMoveNans, builder_.getVoidTy(), to.site,
        {to.provenance.object, to.provenance.offset, to.bytes, from.provenance.object, from.provenance.offset});
  }

  // In the kernel's own memory, storing a NaN without a token must clear the token of the value before it.
  void watchStore(Instruction& store, Value* value, uint32_t site, Value* object, Value* offset, bool isOwnMemory) {
    builder_.SetInsertPoint(&store);
    Value* tokens = tokensOf(value);
    rarely(builder_,
           anyBit(builder_, isOwnMemory && isReal(value) ? builder_.CreateFreeze(isNotFinite(value)) : tokens), [&] {
             builder_.CreateAlignedStore(tokens, emitter_.staging(), Align(1));
             return emitter_.call(builder_, kCheckStoreNan, builder_.getVoidTy(), site,
                                  {object, offset, builder_.getInt32(componentsOf(value)), emitter_.staging()});
           });
  }

  CheckEmitter& emitter_;
  ArrayRef<MemoryOperation> operations_;
  ArrayRef<ImageCall> imageCalls_;
  IRBuilder<> builder_;
  DenseMap<const Instruction*, const MemoryAccess*> ownLoads_;
  SetVector<Instruction*> stored_;   // all that a stored value is made from
  DenseMap<Value*, Value*> tokens_;  // an i32 for each component; 0 for one that is finite or came from outside
};

}  // namespace

void watchNans(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations, ArrayRef<ImageCall> imageCalls) {
  NanWatcher(emitter, operations, imageCalls).run();
}

}  // namespace weft::compiler
