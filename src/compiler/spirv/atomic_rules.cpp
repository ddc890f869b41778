// Atomics, fences and barriers. A scope or the memory semantics may be known only when the kernel runs.
#include "abi/address_spaces.hpp"
#include "abi/memory_orders.hpp"
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Twine;
using llvm::Type;
using llvm::Value;
using Semantics = spv::MemorySemanticsMask;

// What a number of SPIR-V's, or a set of its bits, is in OpenCL C.
struct Translation {
  uint32_t spirv;
  uint32_t openCl;

  constexpr Translation(auto spirv, auto openCl)
      : spirv(static_cast<uint32_t>(spirv)), openCl(static_cast<uint32_t>(openCl)) {}
};

constexpr Translation kScopes[] = {{spv::Scope::Device, MemoryScope::Device},
                                   {spv::Scope::Workgroup, MemoryScope::WorkGroup},
                                   {spv::Scope::Subgroup, MemoryScope::SubGroup},
                                   {spv::Scope::Invocation, MemoryScope::WorkItem}};
constexpr Translation kOrders[] = {{Semantics::Acquire, MemoryOrder::Acquire},
                                   {Semantics::Release, MemoryOrder::Release},
                                   {Semantics::AcquireRelease, MemoryOrder::AcquireRelease},
                                   {Semantics::SequentiallyConsistent, MemoryOrder::Sequential}};
constexpr Translation kFences[] = {
    {Semantics::WorkgroupMemory, 1}, {Semantics::CrossWorkgroupMemory, 2}, {Semantics::ImageMemory, 4}};

Argument scopeAt(const Operation& operation, size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* given = operation.integer(index, 32);
  Value* scope = builder.getInt32(static_cast<uint32_t>(MemoryScope::AllDevices));
  for (const Translation& row : kScopes)
    scope = builder.CreateSelect(builder.CreateICmpEQ(given, builder.getInt32(row.spirv)), builder.getInt32(row.openCl),
                                 scope);
  return {scope, "memory_scope"};
}

Value* hasBits(const Operation& operation, size_t index, uint32_t bits) {
  return operation.builder.CreateIsNotNull(operation.builder.CreateAnd(operation.integer(index, 32), bits));
}

Argument orderAt(const Operation& operation, size_t index) {
  Value* order = operation.builder.getInt32(static_cast<uint32_t>(MemoryOrder::Relaxed));
  for (const Translation& row : kOrders)
    order = operation.builder.CreateSelect(hasBits(operation, index, row.spirv), operation.builder.getInt32(row.openCl),
                                           order);
  return {order, "memory_order"};
}

Value* fenceFlagsAt(const Operation& operation, size_t index) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* flags = builder.getInt32(0);
  for (const Translation& row : kFences)
    flags = builder.CreateSelect(hasBits(operation, index, row.spirv), builder.CreateOr(flags, row.openCl), flags);
  return flags;
}

Argument genericPointer(const Operation& operation, Value* address, Type* pointee, Sign sign = Sign::Unsigned) {
  return Argument::pointer(operation.builder.CreateAddrSpaceCast(address, operation.builder.getPtrTy(kGenericSpace)),
                           pointee, sign);
}

// Most atomics have a pointer, a scope and semantics, and then their values.
Value* callExplicit(const Operation& operation, const Twine& name, Type* pointee, Value* value = nullptr) {
  const Sign sign = operation.rule.sign;
  llvm::SmallVector<Argument> arguments{genericPointer(operation, operation.pointer(0), pointee, sign)};
  if (value) arguments.emplace_back(value, sign);
  arguments.append({orderAt(operation, 2), scopeAt(operation, 1)});
  return operation.call("atomic_" + name + "_explicit", arguments);
}

// Whether the instruction stands for a function of OpenCL C 1.x, which is for the whole device whatever scope the
// compiler wrote.
bool isOldAtomic(const Operation& operation) {
  const unsigned space = operation.pointer(0)->getType()->getPointerAddressSpace();
  return operation.reader.annotations.isOpenClC1 && operation.type->isIntegerTy() &&
         (space == kGlobalSpace || space == kLocalSpace);
}

Value* callOld(const Operation& operation, const Twine& name, llvm::ArrayRef<Value*> values) {
  llvm::SmallVector<Argument> arguments{Argument::pointer(operation.pointer(0), operation.type, operation.rule.sign)};
  for (Value* value : values) arguments.emplace_back(value, operation.rule.sign);
  return operation.call((operation.type->isIntegerTy(32) ? "atomic_" : "atom_") + name, arguments);
}

Value* updateBy(const Operation& operation, Value* value) {
  if (isOldAtomic(operation)) return callOld(operation, operation.rule.name, value);
  return callExplicit(operation, Twine("fetch_") + operation.rule.name, operation.type, value);
}

Value* update(const Operation& operation) { return updateBy(operation, operation.likeResult(3)); }

Value* step(const Operation& operation) {
  demand(operation.type->isIntegerTy(), "its result type is no integer");
  return updateBy(operation, llvm::ConstantInt::get(operation.type, 1));
}

Value* exchange(const Operation& operation) {
  Value* value = operation.likeResult(3);
  if (isOldAtomic(operation)) return callOld(operation, "xchg", value);
  return callExplicit(operation, "exchange", operation.type, value);
}

Value* load(const Operation& operation) { return callExplicit(operation, "load", operation.type); }

Value* store(const Operation& operation) {
  Value* value = operation.value(3);
  return callExplicit(operation, "store", value->getType(), value);
}

// OpenCL C returns whether the exchange took place, and leaves what it found in a variable.
Value* compareAndExchange(const Operation& operation) {
  Value* desired = operation.likeResult(4);
  Value* expected = operation.likeResult(5);
  if (isOldAtomic(operation)) return callOld(operation, "cmpxchg", {expected, desired});
  llvm::BasicBlock& entry = operation.builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* found = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(operation.type);
  operation.builder.CreateStore(expected, found);
  operation.call("atomic_compare_exchange_strong_explicit",
                 {genericPointer(operation, operation.pointer(0), operation.type),
                  genericPointer(operation, found, operation.type), desired, orderAt(operation, 2),
                  orderAt(operation, 3), scopeAt(operation, 1)});
  return operation.builder.CreateLoad(operation.type, found);
}

Value* changeFlag(const Operation& operation) {
  return callExplicit(operation, operation.rule.name, operation.builder.getInt32Ty());
}

Value* callUnscoped(const Operation& operation, const char* name, Value* flags) {
  return operation.reader.library.call(builtinNamed(name), operation.builder.getVoidTy(), flags);
}

Value* fence(const Operation& operation) {
  Value* flags = fenceFlagsAt(operation, 1);
  if (operation.reader.annotations.isOpenClC1) return callUnscoped(operation, "mem_fence", flags);
  return operation.call("atomic_work_item_fence", {flags, orderAt(operation, 1), scopeAt(operation, 0)});
}

Value* barrier(const Operation& operation) {
  const spv::Scope execution{static_cast<uint32_t>(operation.constant(0))};
  Value* flags = fenceFlagsAt(operation, 2);
  const Argument scope = scopeAt(operation, 1);
  if (execution == spv::Scope::Subgroup) return operation.call("sub_group_barrier", {flags, scope});
  demand(execution == spv::Scope::Workgroup, "a barrier is for a work-group or a sub-group");
  if (scope.value == operation.builder.getInt32(static_cast<uint32_t>(MemoryScope::WorkGroup)))
    return callUnscoped(operation, "barrier", flags);
  return operation.call("work_group_barrier", {flags, scope});
}

using enum Op;
using enum Sign;

constexpr Rule kRules[] = {
    {OpAtomicLoad, load},
    {OpAtomicStore, store},
    {OpAtomicExchange, exchange},
    {OpAtomicCompareExchange, compareAndExchange},
    {OpAtomicCompareExchangeWeak, compareAndExchange},
    {OpAtomicIIncrement, step, 0, "add"},
    {OpAtomicIDecrement, step, 0, "sub"},
    {OpAtomicIAdd, update, 0, "add"},
    {OpAtomicISub, update, 0, "sub"},
    {OpAtomicSMin, update, 0, "min", Signed},
    {OpAtomicUMin, update, 0, "min"},
    {OpAtomicSMax, update, 0, "max", Signed},
    {OpAtomicUMax, update, 0, "max"},
    {OpAtomicAnd, update, 0, "and"},
    {OpAtomicOr, update, 0, "or"},
    {OpAtomicXor, update, 0, "xor"},
    {OpAtomicFAddEXT, update, 0, "add"},
    {OpAtomicFMinEXT, update, 0, "min"},
    {OpAtomicFMaxEXT, update, 0, "max"},
    {OpAtomicFlagTestAndSet, changeFlag, 0, "flag_test_and_set", Signed},
    {OpAtomicFlagClear, changeFlag, 0, "flag_clear", Signed},
    {OpMemoryBarrier, fence},
    {OpControlBarrier, barrier},
};

}  // namespace

llvm::ArrayRef<Rule> atomicRules() { return kRules; }

}  // namespace weft::compiler::spirv
