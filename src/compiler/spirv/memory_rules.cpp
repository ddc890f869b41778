// Loads, stores, copies and addresses.
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

struct Access {
  bool isVolatile = false;
  llvm::MaybeAlign alignment;
  size_t end = 0;  // of its operands
};

// `index` is where the memory operands are, if the instruction has any.
Access accessAt(const Operation& operation, size_t index, size_t pointer) {
  using Mask = spv::MemoryAccessMask;
  Access access{operation.reader.annotations.has(operation.word(pointer), spv::Decoration::Volatile), {}, index};
  if (index >= operation.size()) return access;
  const auto has = [&](Mask bit) { return (operation.word(index) & static_cast<uint32_t>(bit)) != 0; };
  access.isVolatile |= has(Mask::Volatile);
  if (const uint32_t bytes = has(Mask::Aligned) ? operation.word(index + 1) : 0; bytes != 0) {
    demand(llvm::isPowerOf2_32(bytes), "the alignment " + llvm::Twine(bytes) + " is not a power of two");
    access.alignment = llvm::Align(bytes);
  }
  access.end += 1 + llvm::count_if(std::array{Mask::Aligned, Mask::AliasScopeINTELMask, Mask::NoAliasINTELMask}, has);
  return access;
}

Value* load(const Operation& operation) {
  const Access access = accessAt(operation, 1, 0);
  return operation.builder.CreateAlignedLoad(operation.type, operation.pointer(0), access.alignment, access.isVolatile);
}

Value* store(const Operation& operation) {
  const Access access = accessAt(operation, 2, 0);
  Value* address = operation.pointer(0);
  operation.builder.CreateAlignedStore(operation.value(1), address, access.alignment, access.isVolatile);
  return nullptr;
}

Value* bytesOfPointee(const Operation& operation, size_t index) {
  Type* pointee = operation.reader.pointeeOfValue(operation.word(index));
  return operation.builder.getInt64(operation.reader.module.getDataLayout().getTypeAllocSize(pointee));
}

// If there is only one set of memory operands, it applies to both pointers.
Value* copy(const Operation& operation) {
  const bool isSized = operation.op == Op::OpCopyMemorySized;
  const size_t first = isSized ? 3 : 2;
  const Access to = accessAt(operation, first, 0);
  const Access from = accessAt(operation, to.end < operation.size() ? to.end : first, 1);
  Value* bytes = isSized ? operation.integer(2, 64) : bytesOfPointee(operation, 0);
  Value* target = operation.pointer(0);
  // Compilers promise the target's alignment for both, whatever the source's is.
  operation.builder.CreateMemCpy(target, to.alignment, operation.pointer(1), llvm::MaybeAlign(), bytes,
                                 to.isVolatile || from.isVolatile);
  return nullptr;
}

Value* accessChain(const Operation& operation) {
  const bool stepsPointer = operation.op == Op::OpPtrAccessChain || operation.op == Op::OpInBoundsPtrAccessChain;
  const bool isInBounds = operation.op == Op::OpInBoundsAccessChain || operation.op == Op::OpInBoundsPtrAccessChain;
  Value* base = operation.pointer(0);
  Type* pointee = operation.reader.pointeeOfValue(operation.word(0));
  llvm::SmallVector<Value*> indices{stepsPointer ? operation.integer(1, 64, Sign::Signed)
                                                 : operation.builder.getInt64(0)};
  Type* reached = pointee;
  for (size_t index = stepsPointer ? 2 : 1; index < operation.size(); ++index) {
    demand(reached->isAggregateType() || reached->isVectorTy(), "it has more indices than the type has levels");
    const uint64_t member = reached->isStructTy() ? operation.constant(index) : 0;
    demand(member < reached->getNumContainedTypes(), "the struct has no member " + llvm::Twine(member));
    indices.push_back(reached->isStructTy() ? operation.builder.getInt32(member)
                                            : operation.integer(index, 64, Sign::Signed));
    reached = reached->getContainedType(member);
  }
  return operation.builder.CreateGEP(pointee, base, indices, "",
                                     isInBounds ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none());
}

Value* comparePointers(const Operation& operation) {
  Value* left = operation.pointer(0);
  return operation.builder.CreateICmp(static_cast<llvm::CmpInst::Predicate>(operation.rule.code), left,
                                      operation.value(1, left->getType()));
}

Value* asResult(const Operation& operation, Value* number) {
  demand(operation.type->isIntegerTy(), "its result type is no integer");
  return operation.builder.CreateSExtOrTrunc(number, operation.type);
}

Value* subtractPointers(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* end = builder.CreatePtrToInt(operation.pointer(0), builder.getInt64Ty());
  Value* bytes = builder.CreateSub(end, builder.CreatePtrToInt(operation.pointer(1), builder.getInt64Ty()));
  return asResult(operation, builder.CreateSDiv(bytes, bytesOfPointee(operation, 0)));
}

Value* sizeOfPointee(const Operation& operation) { return asResult(operation, bytesOfPointee(operation, 0)); }

Value* ignore(const Operation& /*operation*/) { return nullptr; }

using enum Op;

constexpr Rule kRules[] = {
    {OpLoad, load},
    {OpStore, store},
    {OpCopyMemory, copy},
    {OpCopyMemorySized, copy},
    {OpAccessChain, accessChain},
    {OpInBoundsAccessChain, accessChain},
    {OpPtrAccessChain, accessChain},
    {OpInBoundsPtrAccessChain, accessChain},
    {OpPtrEqual, comparePointers, llvm::CmpInst::ICMP_EQ},
    {OpPtrNotEqual, comparePointers, llvm::CmpInst::ICMP_NE},
    {OpPtrDiff, subtractPointers},
    {OpSizeOf, sizeOfPointee},
    // The pipeline drops such hints from Clang's code too.
    {OpLifetimeStart, ignore},
    {OpLifetimeStop, ignore},
    {OpAssumeTrueKHR, ignore},
};

}  // namespace

llvm::ArrayRef<Rule> memoryRules() { return kRules; }

}  // namespace weft::compiler::spirv
