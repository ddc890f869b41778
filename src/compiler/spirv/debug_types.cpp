#include "compiler/spirv/debug_types.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::DIType;
namespace dwarf = llvm::dwarf;

constexpr uint32_t kUnionTag = 2;
constexpr uint32_t kStaticMemberFlag = 1 << 9;

uint64_t bitsOf(const DIType* type) {
  while (type && type->getSizeInBits() == 0 && llvm::isa<llvm::DIDerivedType>(type))
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type ? type->getSizeInBits() : 0;
}

}  // namespace

DIType* DebugTypes::typeOf(Id id) {
  // The null entry ends a cycle.
  const auto [known, isNew] = types_.try_emplace(id);
  if (!isNew) return known->second;
  DIType* type = translate(id, records_[id]);
  return types_[id] = type;
}

DIType* DebugTypes::translate(Id id, const DebugRecord& record) {
  switch (record.kind) {
    case DebugKind::BasicType: return basicType(record);
    case DebugKind::PointerType: return builder_.createPointerType(typeOf(record.id(0)), 64);
    case DebugKind::QualifiedType:
    case DebugKind::Template: return typeOf(record.id(0));
    case DebugKind::Typedef:
      return builder_.createTypedef(typeOf(record.id(1)), records_.text(record, 0), nullptr, 0, nullptr);
    case DebugKind::EnumType:
      return builder_.createBasicType(records_.text(record, 0), records_.constant(record.id(6)), dwarf::DW_ATE_signed);
    case DebugKind::ArrayType:
    case DebugKind::VectorType: return sequenceType(record);
    case DebugKind::CompositeType: return compositeType(id, record);
    default: return nullptr;
  }
}

DIType* DebugTypes::basicType(const DebugRecord& record) {
  constexpr unsigned kEncodings[] = {dwarf::DW_ATE_unsigned, dwarf::DW_ATE_address,      dwarf::DW_ATE_boolean,
                                     dwarf::DW_ATE_float,    dwarf::DW_ATE_signed,       dwarf::DW_ATE_signed_char,
                                     dwarf::DW_ATE_unsigned, dwarf::DW_ATE_unsigned_char};
  return builder_.createBasicType(records_.text(record, 0), records_.constant(record.id(1)),
                                  kEncodings[records_.number(record, 2) % std::size(kEncodings)]);
}

DIType* DebugTypes::sequenceType(const DebugRecord& record) {
  DIType* element = typeOf(record.id(0));
  if (!element) return nullptr;
  const bool isVector = record.kind == DebugKind::VectorType;
  // In OpenCL's set, LLVM's translator adds each dimension's lower bound after the lengths.
  llvm::SmallVector<llvm::Metadata*> dimensions;
  uint64_t bits = bitsOf(element);
  for (size_t index = 1; index < record.operands.size(); ++index) {
    const DebugRecord range = records_[record.id(index)];
    const uint64_t length = isVector
                                ? records_.number(record, index)
                                : records_.constant(range.kind == DebugKind::Subrange ? range.id(2) : record.id(index));
    if (length == 0) break;
    dimensions.push_back(builder_.getOrCreateSubrange(0, static_cast<int64_t>(length)));
    bits *= isVector ? llvm::bit_ceil(length) : length;
  }
  if (isVector && dimensions.size() == 1)
    return builder_.createVectorType(bits, 0, element, builder_.getOrCreateArray(dimensions));
  return builder_.createArrayType(bits, 0, element, builder_.getOrCreateArray(dimensions));
}

// A member may point back to the whole, which therefore exists first.
DIType* DebugTypes::compositeType(Id id, const DebugRecord& record) {
  constexpr size_t kFirstMember = 9;
  const unsigned tag =
      records_.number(record, 1) == kUnionTag ? dwarf::DW_TAG_union_type : dwarf::DW_TAG_structure_type;
  llvm::DICompositeType* whole = llvm::MDNode::replaceWithDistinct(llvm::TempDICompositeType(
      builder_.createReplaceableCompositeType(tag, records_.text(record, 0), nullptr, nullptr, 0, 0,
                                              records_.constant(record.id(7)), 0, llvm::DINode::FlagZero)));
  types_[id] = whole;
  llvm::SmallVector<llvm::Metadata*> members;
  for (size_t index = kFirstMember; index < record.operands.size(); ++index)
    if (DIType* member = memberOf(*whole, records_[record.id(index)])) members.push_back(member);
  whole->replaceElements(llvm::MDTuple::get(context_, members));
  return whole;
}

// A base class is a member with no name, whose own members a debugger then finds in the whole.
DIType* DebugTypes::memberOf(llvm::DICompositeType& whole, const DebugRecord& record) {
  const bool isBase = record.kind == DebugKind::Inheritance;
  if (!isBase && record.kind != DebugKind::Member) return nullptr;
  // OpenCL's set has one more operand, which names the whole.
  const size_t shift = record.set == InstructionSet::Debug ? 1 : 0;
  const size_t offset = (isBase ? 1 : 5) + shift;
  if (records_.number(record, offset + 2) & kStaticMemberFlag) return nullptr;
  DIType* type = typeOf(record.id(isBase ? shift : 1));
  if (!type) return nullptr;
  return builder_.createMemberType(&whole, isBase ? "" : records_.text(record, 0), nullptr, 0, bitsOf(type), 0,
                                   records_.constant(record.id(offset)), llvm::DINode::FlagZero, type);
}

}  // namespace weft::compiler::spirv
