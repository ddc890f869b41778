// Building vectors, arrays and structs, and taking them apart.
#include <numeric>

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::ArrayRef;
using llvm::PoisonValue;
using llvm::Type;
using llvm::Value;

constexpr uint32_t kUndefinedComponent = UINT32_MAX;
// OpCopyLogical takes two instructions of IR for each part.
constexpr uint64_t kMaxCopiedParts = 1 << 16;

Value* extract(llvm::IRBuilder<>& builder, Value* whole, uint32_t index) {
  partType(whole->getType(), index);
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value* insert(llvm::IRBuilder<>& builder, Value* whole, Value* part, ArrayRef<uint32_t> path) {
  const uint32_t index = path.front();
  if (path.size() > 1) part = insert(builder, extract(builder, whole, index), part, path.drop_front());
  demand(part->getType() == partType(whole->getType(), index), "a part has the wrong type");
  return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                                        : builder.CreateInsertValue(whole, part, index);
}

Value* extractPart(const Operation& operation) {
  Value* part = operation.value(0);
  for (const uint32_t index : operation.after(1).words) part = extract(operation.builder, part, index);
  return part;
}

Value* insertPart(const Operation& operation) {
  operation.word(2);
  Value* part = operation.value(0);
  return insert(operation.builder, operation.likeResult(1), part, operation.after(2).words);
}

Value* construct(const Operation& operation) {
  llvm::SmallVector<Value*> parts;
  for (size_t index = 0; index < operation.size(); ++index) {
    if (operation.type->isVectorTy())
      llvm::append_range(parts, splitVector(operation.builder, operation.value(index)));
    else
      parts.push_back(operation.value(index));
  }
  demand(parts.size() == partsOf(operation.type), "it has the wrong number of constituents");
  Value* whole = PoisonValue::get(operation.type);
  for (const auto [index, part] : llvm::enumerate(parts))
    whole = insert(operation.builder, whole, part, static_cast<uint32_t>(index));
  return whole;
}

Value* extractComponent(const Operation& operation) {
  Value* vector = operation.vector(0);
  return operation.builder.CreateExtractElement(vector, operation.integer(1, 64));
}

Value* insertComponent(const Operation& operation) {
  Value* vector = operation.vector(0);
  Value* component = operation.value(1, vector->getType()->getScalarType());
  return operation.builder.CreateInsertElement(vector, component, operation.integer(2, 64));
}

// IR shuffles only two vectors of one length, so the shorter one is made longer.
Value* shuffle(const Operation& operation) {
  std::array<Value*, 2> vectors{operation.vector(0), operation.vector(1)};
  demand(vectors[0]->getType()->getScalarType() == vectors[1]->getType()->getScalarType(),
         "its operands differ in type");
  demand(operation.size() == 2 + partsOf(operation.type) && operation.type->isVectorTy(),
         "it has the wrong number of components");
  const unsigned first = componentsOf(vectors[0]->getType());
  const unsigned second = componentsOf(vectors[1]->getType());
  const unsigned length = std::max(first, second);
  for (Value*& vector : vectors) {
    if (componentsOf(vector->getType()) == length) continue;
    llvm::SmallVector<int> longer(length, llvm::PoisonMaskElem);
    std::iota(longer.begin(), longer.begin() + componentsOf(vector->getType()), 0);
    vector = operation.builder.CreateShuffleVector(vector, longer);
  }
  llvm::SmallVector<int> mask;
  for (const uint32_t component : operation.after(2).words) {
    demand(component < first + second || component == kUndefinedComponent, "a component is past both vectors");
    mask.push_back(component == kUndefinedComponent
                       ? llvm::PoisonMaskElem
                       : static_cast<int>(component < first ? component : component - first + length));
  }
  return operation.builder.CreateShuffleVector(vectors[0], vectors[1], mask);
}

Value* copyParts(llvm::IRBuilder<>& builder, Value* value, Type* type, uint64_t& copied) {
  if (value->getType() == type) return value;
  demand(type->isAggregateType() && partsOf(type) == partsOf(value->getType()), "the two types do not match");
  demand((copied += partsOf(type)) <= kMaxCopiedParts,
         "it copies more than " + llvm::Twine(kMaxCopiedParts) + " parts");
  Value* copy = PoisonValue::get(type);
  for (uint32_t index = 0; index < partsOf(type); ++index)
    copy =
        insert(builder, copy, copyParts(builder, extract(builder, value, index), partType(type, index), copied), index);
  return copy;
}

Value* copyLogically(const Operation& operation) {
  uint64_t copied = 0;
  return copyParts(operation.builder, operation.value(0), operation.type, copied);
}

Value* firstOperand(const Operation& operation) { return operation.value(0); }

Value* undefined(const Operation& operation) { return llvm::UndefValue::get(operation.type); }

Value* pairWithSampler(const Operation& operation) {
  Value* pair = insert(operation.builder, PoisonValue::get(operation.type), operation.value(0), 0U);
  return insert(operation.builder, pair, operation.value(1), 1U);
}

Value* imageOfPair(const Operation& operation) { return extract(operation.builder, operation.value(0), 0); }

using enum Op;

constexpr Rule kRules[] = {
    {OpCompositeConstruct, construct},
    {OpCompositeExtract, extractPart},
    {OpCompositeInsert, insertPart},
    {OpVectorExtractDynamic, extractComponent},
    {OpVectorInsertDynamic, insertComponent},
    {OpVectorShuffle, shuffle},
    {OpCopyLogical, copyLogically},
    {OpCopyObject, firstOperand},
    {OpExpectKHR, firstOperand},
    {OpUndef, undefined},
    {OpSampledImage, pairWithSampler},
    {OpImage, imageOfPair},
};

}  // namespace

llvm::ArrayRef<Rule> compositeRules() { return kRules; }

}  // namespace weft::compiler::spirv
