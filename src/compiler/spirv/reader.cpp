#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Twine;
using llvm::Type;
using llvm::Value;

std::string idText(Id id) { return "%" + std::to_string(id); }

std::string typeText(const Type* type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

const Rule* ruleFor(Op op) {
  static const std::unordered_map<Op, const Rule*> rules = [] {
    std::unordered_map<Op, const Rule*> all;
    for (const llvm::ArrayRef<Rule> table : {arithmeticRules(), atomicRules(), compositeRules(), conversionRules(),
                                             extendedRules(), groupRules(), imageRules(), memoryRules()})
      for (const Rule& rule : table) all[rule.op] = &rule;
    return all;
  }();
  const auto found = rules.find(op);
  return found == rules.end() ? nullptr : found->second;
}

Value* demandKind(const Operation& operation, size_t index, bool (*isRight)(const Type*), const char* kind) {
  Value* value = operation.value(index);
  if (!isRight(value->getType()))
    refuse(idText(operation.word(index)) + " is a " + typeText(value->getType()) + ", where " + kind + " is needed");
  return value;
}

}  // namespace

const TypeEntry& Reader::typeEntry(Id id) const {
  const auto found = types_.find(id);
  if (found == types_.end()) refuse(idText(id) + " is not defined as a type");
  return found->second;
}

Type* Reader::dataType(Id id) const {
  Type* type = typeEntry(id).type;
  if (!type->isSized()) refuse("no value can have the type " + idText(id));
  return type;
}

Type* Reader::pointeeOf(Id pointerType) const {
  const Id pointee = typeEntry(pointerType).pointee;
  if (pointee == 0) refuse(idText(pointerType) + " is not a pointer type");
  return dataType(pointee);
}

const Reader::ValueEntry& Reader::valueEntry(Id id) const {
  const auto found = values_.find(id);
  if (found == values_.end()) refuse(idText(id) + " is not defined as a value before this use");
  return found->second;
}

Value* Reader::value(Id id) {
  const ValueEntry& entry = valueEntry(id);
  if (!entry.isSamplerLiteral) return entry.value;
  return library.call(builtinNamed(symbolOf(Builtin::SamplerLiteral)), dataType(entry.type), entry.value);
}

Type* Reader::pointeeOfValue(Id pointer) const { return pointeeOf(valueEntry(pointer).type); }

uint64_t Reader::constant(Id id) const {
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(valueEntry(id).value);
  if (!number) refuse(idText(id) + " is not a constant integer");
  return number->getLimitedValue();
}

Value* Reader::findValue(Id id) const {
  const auto found = values_.find(id);
  return found == values_.end() ? nullptr : found->second.value;
}

llvm::MaybeAlign Reader::alignmentOf(Id id) const {
  uint64_t bytes = 0;
  if (const auto literal = annotations.find(id, spv::Decoration::Alignment)) bytes = literal->word(0);
  if (const auto named = annotations.find(id, spv::Decoration::AlignmentId)) bytes = constant(named->word(0));
  demand(bytes == 0 || (llvm::isPowerOf2_64(bytes) && bytes <= Value::MaximumAlignment),
         "the alignment " + Twine(bytes) + " is not a power of two");
  return llvm::MaybeAlign(bytes);
}

void Reader::define(Id id, Id type, Value* value) {
  if (Type* declared = typeEntry(type).type; value->getType() != declared)
    refuse("it makes a " + typeText(value->getType()) + ", but its result type is " + typeText(declared));
  if (!values_.try_emplace(id, ValueEntry{value, type, false}).second) refuse(idText(id) + " is defined twice");
}

void Reader::defineSampler(Id id, Id type, uint32_t bits) {
  demand(isHandle(dataType(type), "spirv.Sampler"), "its result type is no sampler");
  values_[id] = {builder.getInt32(bits), type, true};
}

Value* Operation::value(size_t index, Type* wanted) const {
  Value* found = value(index);
  if (found->getType() != wanted)
    refuse(idText(word(index)) + " is a " + typeText(found->getType()) + ", where a " + typeText(wanted) +
           " is needed");
  return found;
}

Value* Operation::integers(size_t index) const {
  return demandKind(*this, index, [](const Type* given) { return given->isIntOrIntVectorTy(); }, "an integer");
}

Value* Operation::reals(size_t index) const {
  return demandKind(
      *this, index, [](const Type* given) { return given->isFPOrFPVectorTy(); }, "a floating-point value");
}

Value* Operation::booleans(size_t index) const {
  return demandKind(*this, index, [](const Type* given) { return given->isIntOrIntVectorTy(1); }, "a Boolean");
}

Value* Operation::vector(size_t index) const {
  return demandKind(*this, index, [](const Type* given) { return given->isVectorTy(); }, "a vector");
}

Value* Operation::pointer(size_t index) const {
  return demandKind(*this, index, [](const Type* given) { return given->isPointerTy(); }, "a pointer");
}

Value* Operation::integer(size_t index, unsigned bits, Sign sign) const {
  Value* scalar = demandKind(*this, index, [](const Type* given) { return given->isIntegerTy(); }, "one integer");
  return builder.CreateIntCast(scalar, builder.getIntNTy(bits), sign == Sign::Signed);
}

void readOperation(Reader& reader, const Instruction& instruction) {
  const Rule* rule = ruleFor(instruction.op);
  demand(rule != nullptr, "the device does not have this instruction, or not at this place");
  bool hasResult = false;
  bool hasType = false;
  spv::HasResultAndType(instruction.op == kOpArithmeticFence ? Op::OpCopyObject : instruction.op, &hasResult, &hasType);
  if (!hasResult) {
    rule->read({instruction, reader, reader.builder, *rule});
    return;
  }
  const Id type = instruction.word(0);
  const Id id = instruction.word(1);
  Type* result = reader.typeEntry(type).type;
  demand(result->isSized() || instruction.op == Op::OpExtInst, "no value can have its result type");
  Value* value = rule->read({instruction.after(2), reader, reader.builder, *rule, id, result});
  if (result->isSized()) reader.define(id, type, value);
}

unsigned componentsOf(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

uint64_t partsOf(const Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  return type->isVectorTy() ? componentsOf(type) : 0;
}

Type* partType(const Type* whole, uint32_t index) {
  demand(index < partsOf(whole), "the index " + Twine(index) + " is past the composite's end");
  return whole->getContainedType(whole->isStructTy() ? index : 0);
}

llvm::SmallVector<Value*> splitVector(llvm::IRBuilder<>& builder, Value* value) {
  if (!value->getType()->isVectorTy()) return {value};
  llvm::SmallVector<Value*> components;
  for (unsigned index = 0; index < componentsOf(value->getType()); ++index)
    components.push_back(builder.CreateExtractElement(value, index));
  return components;
}

Value* joinVector(llvm::IRBuilder<>& builder, llvm::ArrayRef<Value*> components) {
  if (components.size() == 1) return components.front();
  Value* whole = llvm::PoisonValue::get(llvm::FixedVectorType::get(components.front()->getType(), components.size()));
  for (const auto [index, component] : llvm::enumerate(components))
    whole = builder.CreateInsertElement(whole, component, index);
  return whole;
}

bool isHandle(const Type* type, llvm::StringRef name) {
  return type->isTargetExtTy() && type->getTargetExtName() == name;
}

llvm::CallInst* callDirectly(llvm::IRBuilder<>& builder, llvm::Function& callee, llvm::ArrayRef<Value*> arguments) {
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  return call;
}

}  // namespace weft::compiler::spirv
