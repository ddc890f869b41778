#include "compiler/instrument/annotate.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/check_subscripts.hpp"
#include "compiler/instrument/component_accesses.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/instrument/pointer_mark.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

AllocaInst* newSlot(Function& function, Type* type) {
  return IRBuilder<>(&function.getEntryBlock(), function.getEntryBlock().begin()).CreateAlloca(type);
}

// A variable in a loop, or in a function that is called again, is unset anew each time.
void noteDeclaration(AllocaInst& slot, Instruction& firstStatement) {
  IRBuilder<> builder(&firstStatement);
  StringRef name;
  DILocation* declared = nullptr;
  if (const auto records = findDVRDeclares(&slot); !records.empty()) {
    DbgVariableRecord& record = *records.front();
    name = record.getVariable()->getName();
    declared = record.getDebugLoc().get();
    setVariable(slot, name, declared);
    if (record.getVariable()->isParameter()) return;
    builder.SetInsertPoint(record.getMarker()->MarkedInstr);
    builder.SetCurrentDebugLocation(declared);
  }
  if (slot.getAllocatedType()->isAggregateType()) {
    createNote(builder, IrNote::Declare, builder.getVoidTy(), &slot);
    return;
  }
  CallInst* unset = createNote(builder, IrNote::Unset, slot.getAllocatedType());
  setVariable(*unset, name, declared);
  builder.CreateAlignedStore(unset, &slot, slot.getAlign());
}

// Clang places an assignment of structs on its right side, which may be lines away.
void noteTarget(MemTransferInst& copy) {
  const auto* target = dyn_cast<Instruction>(copy.getRawDest());
  if (!target || !target->getDebugLoc() || !copy.getDebugLoc() || target->getParent() != copy.getParent() ||
      target->getDebugLoc().getLine() >= copy.getDebugLoc().getLine())
    return;
  IRBuilder<> builder(&copy);
  builder.SetCurrentDebugLocation(target->getDebugLoc());
  copy.setDest(createNote(builder, IrNote::Target, target->getType(), copy.getRawDest()));
}

// Whether an address may leave the function: in its result, or in memory other than its own variables.
bool mayHandOutAddresses(const Function& function) {
  if (function.getReturnType()->isPointerTy() || function.getReturnType()->isAggregateType() ||
      function.hasStructRetAttr())
    return true;
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return store && store->getValueOperand()->getType()->isPointerTy() &&
           !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
  });
}

void noteLifetimes(Function& function, Instruction& firstStatement) {
  if (!mayHandOutAddresses(function)) return;
  SmallVector<AllocaInst*> slots;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* slot = dyn_cast<AllocaInst>(&instruction); slot && PointerMayBeCaptured(slot, /*ReturnCaptures=*/true))
      slots.push_back(slot);
  const auto note = [&](IrNote kind, Instruction& before) {
    IRBuilder<> builder(&before);
    for (AllocaInst* slot : slots) createNote(builder, kind, builder.getVoidTy(), slot);
  };
  note(IrNote::Begin, firstStatement);
  for (BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator())) note(IrNote::End, *block.getTerminator());
}

bool isSubscript(const Value& value) {
  const auto* address = dyn_cast<GetElementPtrInst>(&value);
  return address && address->getNumIndices() == 2 && isa<Constant>(address->getOperand(1)) &&
         cast<Constant>(address->getOperand(1))->isNullValue();
}

bool isOnlyAccessed(const Value& address) {
  return all_of(address.users(), [&](const User* user) {
    if (getLoadStorePointerOperand(user) == &address || isa<MemIntrinsic>(user) || noteOf(*user) == IrNote::Aligned)
      return true;
    return builtinOf(*user).id == Builtin::Atomic ||
           ((isSubscript(*user) || isa<AddrSpaceCastInst>(user)) && isOnlyAccessed(*user));
  });
}

// &table[0][0] is the usual way to take a whole table as one row, also for one access to a wider type.
bool mayFlatten(const GetElementPtrInst& element) {
  const auto* row = dyn_cast<GetElementPtrInst>(element.getPointerOperand());
  return (!row || row->hasAllZeroIndices()) && (element.hasAllZeroIndices() || !isOnlyAccessed(element));
}

Type* variableType(const Value& address) {
  if (const auto* slot = dyn_cast<AllocaInst>(&address)) return slot->getAllocatedType();
  const auto* global = dyn_cast<GlobalVariable>(&address);
  return global ? global->getValueType() : nullptr;
}

// Clang leaves out the step to a union's member, and to the first of a local or constant struct.
bool startsWithMember(const Value& start, const Type* member) {
  const auto* record = dyn_cast_or_null<StructType>(variableType(start));
  return record && record->hasName() &&
         (record->getName().starts_with("union.") || record->getElementType(0) == member);
}

void noteArray(GetElementPtrInst& element) {
  auto* array = dyn_cast<ArrayType>(element.getSourceElementType());
  Value* start = element.getPointerOperand();
  if (!array || !isSubscript(element)) return;
  // A whole variable is bounded anyway, but the inliner would fold a read from a table at a fixed index.
  const bool isFixed = isa<GlobalVariable>(start) && element.hasAllConstantIndices();
  if (variableType(*start) == array && !isFixed) return;
  const auto* member = dyn_cast<GetElementPtrInst>(start);
  const bool isMember =
      member && member->getSourceElementType()->isStructTy() && member->getResultElementType() == array;
  if (!isMember && !startsWithMember(*start, array) && mayFlatten(element)) return;
  // A last member of one element or none is the old way to say "as many as follow".
  if (isMember && array->getNumElements() <= 1 &&
      cast<ConstantInt>(member->getOperand(2))->equalsInt(member->getSourceElementType()->getStructNumElements() - 1))
    return;
  IRBuilder<> builder(&element);
  Value* bytes = builder.getInt64(element.getDataLayout().getTypeAllocSize(array));
  element.setOperand(0, createNote(builder, IrNote::Array, start->getType(), {start, bytes}));
}

void noteMark(Instruction& step, check::FaultSet kinds) {
  const auto [note, bytes] = pointerMarkOf(step);
  if (note == IrNote::None || (note == IrNote::Array && !kinds.has(check::Fault::OutOfBounds))) return;
  IRBuilder<> builder(&step);
  step.setOperand(0, createNote(builder, note, step.getType(), {step.getOperand(0), builder.getInt64(bytes)}));
}

// The inliner would fold away x / 0, and a subscript past a vector's end. It does not look through memory.
void hideConstantLastOperand(Instruction& instruction) {
  Use& operand = instruction.getOperandUse(instruction.getNumOperands() - 1);
  if (!isa<Constant, FreezeInst>(operand)) return;
  IRBuilder<> builder(&instruction);
  AllocaInst* slot = newSlot(*instruction.getFunction(), operand->getType());
  builder.CreateStore(operand, slot);
  operand = builder.CreateLoad(operand->getType(), slot);
}

// sincos and its like then write to a slot of the checker's, and an ordinary store does the rest.
void splitSecondResult(CallInst& call, bool isInteger) {
  const unsigned last = call.arg_size() - 1;
  Value* target = call.getArgOperand(last);
  IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  Type* type = isInteger ? call.getType()->getWithNewType(builder.getInt32Ty()) : call.getType();
  AllocaInst* slot = newSlot(*call.getFunction(), type);
  setUnchecked(*slot);

  SmallVector<Type*> parameters(call.getFunctionType()->params());
  parameters.back() = slot->getType();
  call.setCalledFunction(call.getModule()->getOrInsertFunction(overloadForPrivateMemory(*call.getCalledFunction()),
                                                               FunctionType::get(call.getType(), parameters, false)));
  call.setArgOperand(last, slot);

  LoadInst* second = builder.CreateLoad(type, slot);
  setUnchecked(*second);
  builder.CreateStore(createNote(builder, IrNote::Derived, type, {second, &call}), target);
}

void annotateCall(CallInst& call) {
  const BuiltinInfo& builtin = builtinOf(call);
  if (builtin.has(BuiltinInfo::kStoresReal | BuiltinInfo::kStoresInteger))
    return splitSecondResult(call, builtin.has(BuiltinInfo::kStoresInteger));
  // The library's own accesses ask for less than these functions do.
  if (builtin.id != Builtin::AlignedHalfAccess) return;
  const Value* values = call.getType()->isVoidTy() ? call.getArgOperand(0) : &call;
  if (const auto* vector = dyn_cast<FixedVectorType>(values->getType())) {
    IRBuilder<> builder(&call);
    noteAlignment(builder, call.getArgOperand(call.arg_size() - 1), 2 * bit_ceil(vector->getNumElements()));
  }
}

}  // namespace

void annotateForChecks(Function& function, check::FaultSet kinds) {
  const SmallVector<Instruction*> original(make_pointer_range(instructions(function)));
  Instruction& firstStatement = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  if (kinds.has(check::Fault::OutOfBounds)) noteLifetimes(function, firstStatement);
  SmallVector<LoadInst*> vectorLoads;
  for (Instruction* instruction : original) {
    if (auto* slot = dyn_cast<AllocaInst>(instruction)) noteDeclaration(*slot, firstStatement);
    if (auto* element = dyn_cast<GetElementPtrInst>(instruction); element) {
      if (kinds.has(check::Fault::OutOfBounds)) noteArray(*element);
      noteMark(*element, kinds);
    }
    if (instruction->isIntDivRem() || isDoubtfulSubscript(*instruction)) hideConstantLastOperand(*instruction);
    if (auto* copy = dyn_cast<MemTransferInst>(instruction)) noteTarget(*copy);
    if (auto* call = dyn_cast<CallInst>(instruction)) annotateCall(*call);
    if (auto* load = dyn_cast<LoadInst>(instruction))
      if (load->getType()->isVectorTy() && load->getPointerAddressSpace() != kPrivateSpace) vectorLoads.push_back(load);
  }
  if (kinds.hasAny(check::kWatchedKinds))
    for (LoadInst* load : vectorLoads) narrowToComponents(*load);
}

}  // namespace weft::compiler
