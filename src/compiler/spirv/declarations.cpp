#include "compiler/spirv/declarations.hpp"

#include "abi/address_spaces.hpp"
#include "abi/descriptor_words.h"

namespace weft::compiler::spirv {
namespace {

using llvm::Constant;
using llvm::Twine;
using llvm::Type;
using spv::Decoration;

// A few instructions can nest types whose size overflows, or that take for ever to walk.
constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 40;
constexpr uint64_t kMaxTypeParts = 1 << 20;
constexpr unsigned kMaxIntegerBits = 128;
// OpenCL's longest vector has 16, and optimisers make longer ones of its bytes.
constexpr unsigned kMaxComponents = 128;

uint64_t bytesOf(const Reader& reader, Type* type) { return reader.module.getDataLayout().getTypeAllocSize(type); }

Type* realType(const Instruction& operands, llvm::LLVMContext& context) {
  demand(operands.size() == 1, "the device has only IEEE 754 numbers");
  switch (operands.word(0)) {
    case 16: return Type::getHalfTy(context);
    case 32: return Type::getFloatTy(context);
    case 64: return Type::getDoubleTy(context);
    default: refuse("floating-point numbers have 16, 32 or 64 bits");
  }
}

Type* vectorType(const Reader& reader, const Instruction& operands) {
  Type* component = reader.dataType(operands.word(0));
  demand(component->isIntegerTy() || component->isFloatingPointTy(), "a vector holds numbers or Booleans");
  demand(operands.word(1) != 0 && operands.word(1) <= kMaxComponents, "a vector has 1 to 128 components");
  return llvm::FixedVectorType::get(component, operands.word(1));
}

// With the parameters that Clang gives the same image.
Type* imageType(const Instruction& operands, llvm::LLVMContext& context) {
  const spv::Dim dimensions{operands.word(1)};
  const bool isDepth = operands.word(2) == 1;
  const bool isArray = operands.word(3) != 0;
  const uint32_t access = operands.size() > 7 ? operands.word(7) : 0;
  demand(dimensions <= spv::Dim::Dim3D || dimensions == spv::Dim::Buffer, "OpenCL has no image of these dimensions");
  demand((!isArray || dimensions <= spv::Dim::Dim2D) && (!isDepth || dimensions == spv::Dim::Dim2D),
         "OpenCL has no such array or depth image");
  demand(operands.word(4) == 0, "the device has no multisampled images");
  demand(spv::AccessQualifier{access} <= spv::AccessQualifier::ReadWrite, "the access qualifier is unknown");
  return llvm::TargetExtType::get(context, "spirv.Image", Type::getVoidTy(context),
                                  {operands.word(1), isDepth, isArray, 0, 0, 0, access});
}

TypeEntry arrayType(const Reader& reader, const Instruction& operands) {
  Type* element = reader.dataType(operands.word(0));
  const uint64_t length = reader.constant(operands.word(1));
  demand(llvm::SaturatingMultiply(length, std::max<uint64_t>(bytesOf(reader, element), 1)) <= kMaxTypeBytes,
         "an array of " + Twine(length) + " elements is too large");
  return {.type = llvm::ArrayType::get(element, length), .parts = reader.typeEntry(operands.word(0)).parts + 1};
}

TypeEntry structType(const Reader& reader, Id id, const Instruction& operands) {
  TypeEntry entry;
  llvm::SmallVector<Type*> members;
  for (const Id member : operands.words) {
    members.push_back(reader.dataType(member));
    entry.parts += reader.typeEntry(member).parts;
  }
  const llvm::StringRef name = reader.annotations.nameOf(id);
  entry.type = llvm::StructType::create(reader.module.getContext(), members, name.empty() ? "struct" : name,
                                        reader.annotations.has(id, Decoration::CPacked));
  demand(bytesOf(reader, entry.type) <= kMaxTypeBytes, "the struct is too large");
  return entry;
}

Type* functionType(const Reader& reader, const Instruction& operands) {
  Type* result = reader.typeEntry(operands.word(0)).type;
  demand(result->isVoidTy() || result->isSized(), "no function can return that type");
  llvm::SmallVector<Type*> parameters;
  for (const Id parameter : operands.after(1).words) parameters.push_back(reader.dataType(parameter));
  return llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
}

std::optional<TypeEntry> readType(const Reader& reader, Id id, const Instruction& operands) {
  llvm::LLVMContext& context = reader.module.getContext();
  const auto sampler = [&] { return llvm::TargetExtType::get(context, "spirv.Sampler"); };
  switch (operands.op) {
    case Op::OpTypeVoid: return {{Type::getVoidTy(context)}};
    case Op::OpTypeBool: return {{Type::getInt1Ty(context)}};
    case Op::OpTypeInt:
      demand(operands.word(0) != 0 && operands.word(0) <= kMaxIntegerBits, "an integer has at most 128 bits");
      return {{Type::getIntNTy(context, operands.word(0))}};
    case Op::OpTypeFloat: return {{realType(operands, context)}};
    case Op::OpTypeVector: return {{vectorType(reader, operands)}};
    case Op::OpTypeImage: return {{imageType(operands, context)}};
    case Op::OpTypeSampler: return {{sampler()}};
    case Op::OpTypeSampledImage: return {{llvm::StructType::get(reader.dataType(operands.word(0)), sampler())}};
    case Op::OpTypeEvent: return {{llvm::TargetExtType::get(context, "spirv.Event")}};
    case Op::OpTypeArray: return arrayType(reader, operands);
    case Op::OpTypeStruct: return structType(reader, id, operands);
    case Op::OpTypeOpaque: return {{llvm::StructType::create(context, operands.text(0))}};
    case Op::OpTypeForwardPointer: return {{llvm::PointerType::get(context, addressSpaceOf(operands.word(0)))}};
    case Op::OpTypePointer:
      return {{llvm::PointerType::get(context, addressSpaceOf(operands.word(0))), operands.word(1)}};
    case Op::OpTypeFunction: return {{functionType(reader, operands)}};
    default: return std::nullopt;
  }
}

Constant* constantOf(Reader& reader, Id id) {
  auto* constant = llvm::dyn_cast<Constant>(reader.value(id));
  demand(constant != nullptr, "%" + Twine(id) + " is not known before the program runs");
  return constant;
}

Constant* number(Type* type, const Instruction& literal) {
  demand(type->isIntegerTy() || type->isFloatingPointTy(), "its result type is no number");
  llvm::APInt bits(kMaxIntegerBits, 0);
  for (unsigned index = 0; 32 * index < type->getScalarSizeInBits(); ++index)
    bits.insertBits(literal.word(index), 32 * index, 32);
  Constant* integer = llvm::ConstantInt::get(type->getContext(), bits.trunc(type->getScalarSizeInBits()));
  return llvm::ConstantExpr::getBitCast(integer, type);
}

Constant* composite(Reader& reader, Type* type, const Instruction& operands) {
  demand(type->isAggregateType() || type->isVectorTy(), "its result type is no composite");
  const uint64_t count = partsOf(type);
  demand(operands.size() == count, "it has " + Twine(operands.size()) + " constituents, not " + Twine(count));
  llvm::SmallVector<Constant*> parts;
  for (const auto [index, part] : llvm::enumerate(operands.words)) {
    parts.push_back(constantOf(reader, part));
    demand(parts.back()->getType() == partType(type, index), "constituent " + Twine(index) + " has the wrong type");
  }
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) return llvm::ConstantStruct::get(record, parts);
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, parts);
  return llvm::ConstantVector::get(parts);
}

uint32_t samplerBits(const Instruction& operands) {
  constexpr uint32_t kAddressing[] = {kSamplerAddressNone, kSamplerAddressEdge, kSamplerAddressBorder,
                                      kSamplerAddressRepeat, kSamplerAddressMirror};
  demand(operands.word(0) < std::size(kAddressing), "the addressing mode is unknown");
  return kAddressing[operands.word(0)] | (operands.word(1) != 0 ? kSamplerNormalized : 0) |
         (operands.word(2) != 0 ? kSamplerLinear : kSamplerNearest);
}

// For a constant address within an array, Clang 22 writes the offset in bytes where the element's index belongs. The
// result type gives that away: it points to bytes, which the array does not hold.
bool countsBytes(const Reader& reader, const Instruction& instruction) {
  if (Op{instruction.word(2)} != Op::OpInBoundsPtrAccessChain || instruction.size() != 6) return false;
  const Type* array = reader.pointeeOfValue(instruction.word(3));
  return array->isArrayTy() && !array->getArrayElementType()->isIntegerTy(8) &&
         reader.pointeeOf(instruction.word(0))->isIntegerTy(8) && reader.constant(instruction.word(4)) == 0;
}

// The operation is read as in a function, and the builder folds it.
void readConstantOperation(Reader& reader, const Instruction& instruction) {
  if (countsBytes(reader, instruction)) {
    llvm::Value* offset = reader.builder.getInt64(reader.constant(instruction.word(5)));
    return reader.define(instruction.word(1), instruction.word(0),
                         reader.builder.CreatePtrAdd(reader.value(instruction.word(3)), offset));
  }
  llvm::SmallVector<uint32_t> words{instruction.word(0), instruction.word(1)};
  llvm::append_range(words, instruction.after(3).words);
  readOperation(reader, {Op{instruction.word(2)}, words});
  constantOf(reader, instruction.word(1));
}

llvm::GlobalVariable* variable(Reader& reader, const Instruction& instruction) {
  const Id id = instruction.word(1);
  const unsigned space = addressSpaceOf(instruction.word(2));
  Type* type = reader.pointeeOf(instruction.word(0));
  auto* variable =
      new llvm::GlobalVariable(reader.module, type, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage, nullptr,
                               "", nullptr, llvm::GlobalValue::NotThreadLocal, space);
  variable->setAlignment(reader.alignmentOf(id).value_or(reader.module.getDataLayout().getABITypeAlign(type)));
  if (reader.annotations.has(id, Decoration::BuiltIn) || link(*variable, id, reader.annotations)) return variable;

  Constant* initial = instruction.size() > 3 ? constantOf(reader, instruction.word(3)) : Constant::getNullValue(type);
  demand(initial->getType() == type, "the initializer has the wrong type");
  demand(space != kGenericSpace, "a variable cannot have the storage class Generic");
  variable->setInitializer(space == kLocalSpace ? llvm::UndefValue::get(type) : initial);
  variable->setConstant(space == kConstantSpace || space == kPrivateSpace ||
                        (space == kGlobalSpace && reader.annotations.has(id, Decoration::Constant)));
  if (const llvm::StringRef name = reader.annotations.hostNameOf(id); !name.empty() && space == kGlobalSpace) {
    variable->setName(name);
    variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
    variable->setConstant(false);
  }
  return variable;
}

}  // namespace

unsigned addressSpaceOf(uint32_t storageClass) {
  using enum spv::StorageClass;
  switch (spv::StorageClass{storageClass}) {
    case Function: return kPrivateSpace;
    case Input:
    case CrossWorkgroup:
    case DeviceOnlyINTEL:
    case HostOnlyINTEL: return kGlobalSpace;
    case UniformConstant: return kConstantSpace;
    case Workgroup: return kLocalSpace;
    case Generic: return kGenericSpace;
    default: refuse("OpenCL has no storage class " + Twine(storageClass));
  }
}

bool link(llvm::GlobalObject& object, Id id, const Annotations& annotations) {
  const std::optional<Instruction> linkage = annotations.find(id, Decoration::LinkageAttributes);
  if (!linkage) {
    // No other name has a space, so this cannot take that of a kernel, an import or a built-in.
    const llvm::StringRef name = annotations.nameOf(id);
    object.setName((name.starts_with("llvm.") || name.empty() ? "unnamed" : name) + " %" + Twine(id));
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    return false;
  }
  const llvm::StringRef name = linkage->text(0);
  const spv::LinkageType type{linkage->afterText(0).word(0)};
  demand(!name.empty(), "its linkage has no name");
  object.setName(name);
  // LLVM's linker would drop a link-once definition that only a later module uses.
  if (type == spv::LinkageType::LinkOnceODR) object.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  return type == spv::LinkageType::Import;
}

void readDeclaration(Reader& reader, const Instruction& instruction) {
  if (instruction.op == Op::OpNop) return;
  if (const std::optional<TypeEntry> entry = readType(reader, instruction.word(0), instruction.after(1))) {
    demand(entry->parts <= kMaxTypeParts, "the type nests more than " + Twine(kMaxTypeParts) + " others");
    return reader.defineType(instruction.word(0), *entry);
  }
  const auto type = [&] { return reader.dataType(instruction.word(0)); };
  const auto define = [&](llvm::Value* value) { reader.define(instruction.word(1), instruction.word(0), value); };
  switch (instruction.op) {
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue: return define(reader.builder.getTrue());
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse: return define(reader.builder.getFalse());
    case Op::OpConstant:
    case Op::OpSpecConstant: return define(number(type(), instruction.after(2)));
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite: return define(composite(reader, type(), instruction.after(2)));
    case Op::OpConstantNull: return define(Constant::getNullValue(type()));
    case Op::OpUndef: return define(llvm::UndefValue::get(type()));
    case Op::OpConstantSampler:
      return reader.defineSampler(instruction.word(1), instruction.word(0), samplerBits(instruction.after(2)));
    case Op::OpSpecConstantOp: return readConstantOperation(reader, instruction);
    case Op::OpVariable: return define(variable(reader, instruction));
    default: refuse("the device does not have this instruction, or not outside functions");
  }
}

}  // namespace weft::compiler::spirv
