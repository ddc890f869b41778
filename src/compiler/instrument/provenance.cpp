#include "compiler/instrument/provenance.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/instrument/pointer_escapes.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A stored pointer has its object above this many bits of offset. So a plain address reads as kUnknownObject.
constexpr unsigned kStoredOffsetBits = 48;

constexpr std::array kFields{&Provenance::object, &Provenance::offset, &Provenance::arrayStart,
                             &Provenance::arrayBytes};

// The values that a web of phis and selects chooses among.
SmallVector<Value*> alternatives(Value* value) {
  SmallSetVector<Value*, 8> seen;
  seen.insert(value);
  SmallVector<Value*> leaves;
  for (size_t next = 0; next < seen.size(); ++next) {
    if (auto* phi = dyn_cast<PHINode>(seen[next]))
      seen.insert_range(phi->operand_values());
    else if (auto* select = dyn_cast<SelectInst>(seen[next]))
      seen.insert_range(drop_begin(select->operand_values()));
    else
      leaves.push_back(seen[next]);
  }
  return leaves;
}

bool isOwnMemory(unsigned space) { return space == kPrivateSpace || space == kLocalSpace; }

// Pointers in global and constant memory are left as addresses, since the host and other kernels see them too. So are
// those that a copy of a struct may take there.
bool holdsEncodedPointer(const Instruction& access, bool copiesPointersOut) {
  return isa<LoadInst, StoreInst>(access) && getLoadStoreType(&access)->isPointerTy() && !isUnchecked(access) &&
         isOwnMemory(getLoadStoreAddressSpace(&access)) &&
         (!copiesPointersOut || isOwnMemory(getLoadStoreType(&access)->getPointerAddressSpace()));
}

// A pointer from a member array may be cast to the struct around that array, and is then free of it.
Provenance widen(IRBuilderBase& builder, const Provenance& member, Value* structBytes) {
  Value* noArray = builder.getInt64(PointerOrigins::kNoArray);
  if (member.arrayBytes == noArray || structBytes == builder.getInt64(0)) return member;
  Value* before = builder.CreateSub(member.arrayStart, member.offset);
  Value* isAround = builder.CreateICmpULE(before, builder.CreateSub(structBytes, member.arrayBytes));
  isAround = builder.CreateAnd(isAround, builder.CreateICmpULT(member.arrayBytes, structBytes));
  return {member.object, member.offset, builder.CreateSelect(isAround, builder.getInt64(0), member.arrayStart),
          builder.CreateSelect(isAround, noArray, member.arrayBytes)};
}

Value* askAboutSvm(IRBuilderBase& builder, StringRef symbol, Value* address) {
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, builder.getInt64Ty(), builder.getInt64Ty());
  auto& function = *cast<Function>(callee.getCallee());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  return builder.CreateCall(callee, address);
}

// Any allocation of clSVMAlloc may be where such a pointer leads, so the checker must watch them all.
bool noteUnknownPointer(CheckTables& tables, const Type& pointer) {
  if (isOwnMemory(pointer.getPointerAddressSpace())) return false;
  tables.objects[kUnknownObject].space = kGlobalSpace;
  return true;
}

// An SVM allocation that is no argument counts as an array within kUnknownObject.
Provenance holdToSvm(IRBuilderBase& builder, const Provenance& found, Value* address) {
  Value* nullPage = builder.getInt64(kNullPageBytes);
  Value* isUnknown = builder.CreateIsNull(found.object);
  Value* bytes = askAboutSvm(builder, kCheckSvmBytes, address);
  Value* isShared = builder.CreateAnd(isUnknown, builder.CreateIsNotNull(bytes));
  Value* start = builder.CreateSub(askAboutSvm(builder, kCheckSvmStart, address), nullPage);
  return {found.object, builder.CreateSelect(isShared, builder.CreateSub(address, nullPage), found.offset),
          builder.CreateSelect(isShared, start, found.arrayStart),
          builder.CreateSelect(isShared, bytes, found.arrayBytes)};
}

}  // namespace

PointerOrigins::PointerOrigins(CheckEmitter& emitter, ArrayRef<WeakVH> arguments)
    : emitter_(emitter), constants_(emitter.entry().getContext()) {
  addArguments(arguments);
  addVariables();
  followLifetimes();
  SmallVector<Instruction*> accesses;
  SmallSetVector<Value*, 4> arraySizes;
  const bool copiesPointersOut = mayCopyPointersOut(emitter.entry());
  for (Instruction& instruction : instructions(emitter.entry())) {
    if (holdsEncodedPointer(instruction, copiesPointersOut)) accesses.push_back(&instruction);
    if (noteOf(instruction) == IrNote::Array && becomesNumber(instruction))
      arraySizes.insert(instruction.getOperand(1));
  }
  storedArrays_ = {std::move(arraySizes), emitter.tables().objects.size()};
  for (Instruction*& access : accesses)
    if (isa<LoadInst>(access)) decodeLoad(*cast<LoadInst>(std::exchange(access, nullptr)));
  for (Instruction* access : accesses)
    if (access) encodeStore(*cast<StoreInst>(access));
}

void PointerOrigins::addStart(uint32_t object, Value* start) {
  emitter_.tables().objects[object].space = start->getType()->getPointerAddressSpace();
  starts_[object] = start;
  known_[start] = plain(constants_.getInt32(object), constants_.getInt64(0));
}

void PointerOrigins::addArguments(ArrayRef<WeakVH> arguments) {
  for (const auto [index, arg] : enumerate(emitter_.kernel().args))
    if (arguments[index] && is_contained({ArgKind::Buffer, ArgKind::Local, ArgKind::Image}, arg.kind))
      addStart(objectOfArgument(index), arguments[index]);
  if (!emitter_.entry().hasFnAttribute(kHasInnerPointer)) return;

  for (const auto [index, arg] : enumerate(emitter_.kernel().args)) {
    if (!arguments[index] || arg.kind != ArgKind::Buffer) continue;
    Value* pointer = arguments[index];
    IRBuilder<> builder(cast<Instruction>(pointer)->getNextNode());
    Value* slot = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), argumentBlock(emitter_.entry()),
                                                     offsetSlot(emitter_.kernel(), index));
    Value* offset = builder.CreateLoad(builder.getInt64Ty(), slot);
    starts_[objectOfArgument(index)] = builder.CreatePtrAdd(pointer, builder.CreateNeg(offset));
    known_[pointer].offset = offset;
    noteUnknownPointer(emitter_.tables(), *pointer->getType());
  }
}

void PointerOrigins::addVariables() {
  Module& module = *emitter_.entry().getParent();
  const DataLayout& layout = module.getDataLayout();
  for (GlobalVariable& variable : module.globals()) {
    CheckObject object{.bytes = layout.getTypeAllocSize(variable.getValueType())};
    SmallVector<DIGlobalVariableExpression*, 1> descriptions;
    variable.getDebugInfo(descriptions);
    if (!descriptions.empty()) {
      object.name = descriptions.front()->getVariable()->getName();
      object.declared = emitter_.frameOf(*descriptions.front()->getVariable());
    }
    addStart(emitter_.addObject(std::move(object)), &variable);
  }
  for (Instruction& instruction : instructions(emitter_.entry())) {
    auto* slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot || isUnchecked(*slot)) continue;
    const auto [name, declared] = variableOf(*slot);
    const uint32_t object = emitter_.addObject(
        {.name = name.str(), .bytes = *slot->getAllocationSize(layout), .declared = emitter_.frameOf(declared)});
    addStart(object, slot);
    if (!becomesNumber(*slot)) confined_.insert(object);
  }
}

// A variable has no bytes while its function is not running.
void PointerOrigins::followLifetimes() {
  for (Instruction& note : instructions(emitter_.entry())) {
    if (!is_contained({IrNote::Begin, IrNote::End}, noteOf(note))) continue;
    const uint32_t object = cast<ConstantInt>(known_.at(note.getOperand(0)).object)->getZExtValue();
    AllocaInst*& bytes = liveBytes_[object];
    if (!bytes) setUnchecked(*(bytes = emitter_.top().CreateAlloca(constants_.getInt64Ty())));
    const uint64_t room = noteOf(note) == IrNote::Begin ? emitter_.tables().objects[object].bytes : 0;
    setUnchecked(*IRBuilder<>(&note).CreateStore(constants_.getInt64(room), bytes));
  }
}

SmallVector<uint32_t> PointerOrigins::candidates(Type* pointer) const {
  SmallVector<uint32_t> objects;
  for (const auto& [object, start] : starts_)
    if ((start->getType() == pointer || pointer->getPointerAddressSpace() == kGenericSpace) &&
        !confined_.contains(object))
      objects.push_back(object);
  return objects;
}

Value* PointerOrigins::bytesOf(uint32_t object, unsigned space) {
  // Every private pointer has a known origin, unless it is null or unset.
  if (object == kUnknownObject) return constants_.getInt64(space == kPrivateSpace ? 0 : kAddressSpaceBytes);
  const KernelInfo& kernel = emitter_.kernel();
  if (object >= objectOfArgument(kernel.args.size()))
    return constants_.getInt64(emitter_.tables().objects[object].bytes);
  Value*& bytes = argumentBytes_[object];
  if (!bytes) {
    IRBuilder<> top = emitter_.top();
    Value* slot = top.CreateConstInBoundsGEP1_64(top.getInt8Ty(), argumentBlock(emitter_.entry()),
                                                 sizeSlot(kernel, object - objectOfArgument(0)));
    bytes = top.CreateLoad(top.getInt64Ty(), slot);
  }
  return bytes;
}

void PointerOrigins::decodeLoad(LoadInst& load) {
  IRBuilder<> builder(&load);
  Value* stored = builder.CreateAlignedLoad(builder.getInt64Ty(), load.getPointerOperand(), load.getAlign());
  Value* tag = builder.CreateTrunc(builder.CreateLShr(stored, kStoredOffsetBits), builder.getInt32Ty());
  Value* field = builder.CreateAShr(builder.CreateShl(stored, 64 - kStoredOffsetBits), 64 - kStoredOffsetBits);
  Value* nullPage = builder.getInt64(kNullPageBytes);
  const Provenance held = storedArrays_.unpack(builder, stored, plain(tag, builder.CreateSub(field, nullPage)));
  Value* object = builder.getInt32(kUnknownObject);
  Value* start = Constant::getNullValue(load.getType());
  for (const uint32_t candidate : candidates(load.getType())) {
    Value* matches = builder.CreateICmpEQ(held.object, builder.getInt32(candidate));
    object = builder.CreateSelect(matches, builder.getInt32(candidate), object);
    start = builder.CreateSelect(matches, builder.CreateAddrSpaceCast(starts_[candidate], load.getType()), start);
  }
  Value* isKnown = builder.CreateIsNotNull(object);
  Value* offset = builder.CreateSelect(isKnown, held.offset, builder.CreateSub(stored, nullPage));
  Value* pointer = builder.CreateSelect(isKnown, builder.CreatePtrAdd(start, offset),
                                        builder.CreateIntToPtr(stored, load.getType()));
  const Provenance found{object, offset, held.arrayStart, held.arrayBytes};
  // A plain address may be one that the host passed in a struct.
  known_[pointer] = noteUnknownPointer(emitter_.tables(), *load.getType()) ? holdToSvm(builder, found, stored) : found;
  load.replaceAllUsesWith(pointer);
  load.eraseFromParent();
}

void PointerOrigins::encodeStore(StoreInst& store) {
  Value* pointer = store.getValueOperand();
  const Provenance provenance = of(pointer);
  IRBuilder<> builder(&store);
  Value* tag = builder.CreateShl(builder.CreateZExt(provenance.object, builder.getInt64Ty()), kStoredOffsetBits);
  Value* field = builder.CreateAnd(builder.CreateAdd(provenance.offset, builder.getInt64(kNullPageBytes)),
                                   maskTrailingOnes<uint64_t>(kStoredOffsetBits));
  store.setOperand(0, storedArrays_.pack(builder, provenance, builder.CreateOr(tag, field)));
}

Provenance PointerOrigins::of(Value* pointer) {
  Provenance provenance = trace(pointer);
  completePhis();
  if (const SmallVector<Value*> objects = alternatives(provenance.object); objects.size() == 1)
    provenance.object = objects.front();
  if (all_of(alternatives(provenance.arrayBytes), [&](Value* bytes) { return bytes == constants_.getInt64(kNoArray); }))
    provenance.arrayBytes = nullptr;
  return provenance;
}

SmallVector<uint32_t> PointerOrigins::possibleObjects(const Provenance& provenance) const {
  SmallVector<uint32_t> objects;
  for (const Value* object : alternatives(provenance.object))
    objects.push_back(cast<ConstantInt>(object)->getZExtValue());
  return objects;
}

Value* PointerOrigins::choose(IRBuilderBase& builder, const Provenance& provenance,
                              function_ref<Value*(uint32_t)> valueOf) const {
  Value* chosen = nullptr;
  for (const uint32_t object : possibleObjects(provenance)) {
    Value* value = valueOf(object);
    if (chosen && value)
      value = builder.CreateSelect(builder.CreateICmpEQ(provenance.object, builder.getInt32(object)), value, chosen);
    if (value) chosen = value;
  }
  return chosen;
}

Value* PointerOrigins::objectBytes(IRBuilderBase& builder, const Provenance& provenance, unsigned space) {
  return choose(builder, provenance, [&](uint32_t object) -> Value* {
    AllocaInst* live = liveBytes_.lookup(object);
    return live ? builder.CreateLoad(builder.getInt64Ty(), live) : bytesOf(object, space);
  });
}

Provenance PointerOrigins::plain(Value* object, Value* offset) const {
  return {object, offset, ConstantInt::get(offset->getType(), 0), ConstantInt::get(offset->getType(), kNoArray)};
}

Provenance PointerOrigins::trace(Value* pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  if (auto* instruction = dyn_cast<Instruction>(pointer)) {
    const Provenance provenance = derive(*instruction);
    return known_[pointer] = provenance;
  }
  IRBuilder<> top = emitter_.top();
  Value* address = isa<UndefValue>(pointer) ? top.getInt64(0) : top.CreatePtrToInt(pointer, top.getInt64Ty());
  return known_[pointer] = plain(top.getInt32(kUnknownObject), top.CreateSub(address, top.getInt64(kNullPageBytes)));
}

Provenance PointerOrigins::derive(Instruction& pointer) {
  IRBuilder<> builder(&pointer);
  if (auto* phi = dyn_cast<PHINode>(&pointer)) {
    openPhis_.push_back(phi);
    const auto open = [&](unsigned bits) { return builder.CreatePHI(builder.getIntNTy(bits), phi->getNumOperands()); };
    return {open(32), open(64), open(64), open(64)};
  }
  if (isa<SelectInst>(pointer)) {
    Provenance chosen = trace(pointer.getOperand(1));
    const Provenance other = trace(pointer.getOperand(2));
    for (const auto field : kFields)
      chosen.*field = builder.CreateSelect(pointer.getOperand(0), chosen.*field, other.*field);
    return chosen;
  }
  if (isa<GetElementPtrInst>(pointer)) {
    Provenance moved = trace(pointer.getOperand(0));
    Value* step = emitGEPOffset(&builder, pointer.getDataLayout(), &pointer, /*NoAssumptions=*/true);
    moved.offset = moved.offset == builder.getInt64(0) ? step : builder.CreateAdd(moved.offset, step);
    return moved;
  }
  if (noteOf(pointer) == IrNote::Array) return narrow(builder, trace(pointer.getOperand(0)), pointer.getOperand(1));
  if (noteOf(pointer) == IrNote::Struct) return widen(builder, trace(pointer.getOperand(0)), pointer.getOperand(1));
  if (isa<FreezeInst, AddrSpaceCastInst>(pointer) || is_contained({IrNote::Pieces, IrNote::Target}, noteOf(pointer)))
    return trace(pointer.getOperand(0));

  builder.SetInsertPoint(pointer.getNextNode());
  Value* address = builder.CreatePtrToInt(&pointer, builder.getInt64Ty());
  if (isa<IntToPtrInst>(pointer)) {
    PtrToIntInst* source = pointerWithin(pointer.getOperand(0));
    if (source && source->getSrcTy() == pointer.getType()) {
      const Provenance original = trace(source->getPointerOperand());
      return plain(original.object, builder.CreateAdd(original.offset, builder.CreateSub(address, source)));
    }
  }
  if (isa<IntToPtrInst, LoadInst>(pointer)) return locate(builder, address, pointer);
  return plain(builder.getInt32(kUnknownObject), builder.CreateSub(address, builder.getInt64(kNullPageBytes)));
}

// An array that itself lies outside an outer one keeps the outer one's bounds, which any access to it then breaks.
Provenance PointerOrigins::narrow(IRBuilderBase& builder, const Provenance& whole, Value* bytes) const {
  if (whole.arrayBytes == builder.getInt64(kNoArray)) return {whole.object, whole.offset, whole.offset, bytes};
  Value* fits = builder.CreateICmpULT(builder.CreateSub(whole.offset, whole.arrayStart), whole.arrayBytes);
  return {whole.object, whole.offset, builder.CreateSelect(fits, whole.offset, whole.arrayStart),
          builder.CreateSelect(fits, bytes, whole.arrayBytes)};
}

// For a pointer whose history is lost: the object that holds the address, or else one that ends there. Failing that, a
// pointer from memory may be one that another launch left, but one made from a number is out of bounds
// unless it leads into shared virtual memory.
Provenance PointerOrigins::locate(IRBuilderBase& builder, Value* address, const Instruction& source) {
  Type* pointer = source.getType();
  Value* object = builder.getInt32(kUnknownObject);
  Value* offset = builder.CreateSub(address, builder.getInt64(kNullPageBytes));
  if (isa<IntToPtrInst>(source)) offset = builder.CreateOr(offset, kNoArray);
  for (const auto predicate : {CmpInst::ICMP_EQ, CmpInst::ICMP_ULT})
    for (const uint32_t candidate : candidates(pointer)) {
      Value* distance = builder.CreateSub(address, builder.CreatePtrToInt(starts_[candidate], builder.getInt64Ty()));
      Value* bytes = bytesOf(candidate, pointer->getPointerAddressSpace());
      // The object of a system pointer holds every address, and would hide the true one.
      Value* matches = builder.CreateICmp(predicate, distance, bytes);
      if (emitter_.entry().hasFnAttribute(kHasInnerPointer))
        matches = builder.CreateAnd(matches, builder.CreateICmpNE(bytes, builder.getInt64(kAddressSpaceBytes)));
      object = builder.CreateSelect(matches, builder.getInt32(candidate), object);
      offset = builder.CreateSelect(matches, distance, offset);
    }
  const Provenance found = plain(object, offset);
  return noteUnknownPointer(emitter_.tables(), *pointer) ? holdToSvm(builder, found, address) : found;
}

void PointerOrigins::completePhis() {
  while (!openPhis_.empty()) {
    PHINode* phi = openPhis_.pop_back_val();
    const Provenance phis = known_.at(phi);
    for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
      const Provenance incoming = trace(value);
      for (const auto field : kFields) cast<PHINode>(phis.*field)->addIncoming(incoming.*field, block);
    }
  }
}

}  // namespace weft::compiler
