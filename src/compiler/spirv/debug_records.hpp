// The instructions of the sets for debug information. Compilers get these wrong often enough that nothing here refuses
// a module: what is missing or malformed reads as zero or as nothing.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

// The three sets number their instructions alike.
enum class DebugKind : uint16_t {
  None = 0,
  BasicType = 2,
  PointerType = 3,
  QualifiedType = 4,
  ArrayType = 5,
  VectorType = 6,
  Typedef = 7,
  EnumType = 9,
  CompositeType = 10,
  Member = 11,
  Inheritance = 12,
  Template = 14,
  GlobalVariable = 18,
  Function = 20,
  LexicalBlock = 21,
  Discriminator = 22,
  Scope = 23,
  InlinedAt = 25,
  LocalVariable = 26,
  Declare = 28,
  Operation = 30,
  Expression = 31,
  Source = 35,
  FunctionDefinition = 101,
  SourceContinued = 102,
  Line = 103,
  Subrange = 201,
};

struct DebugRecord {
  DebugKind kind = DebugKind::None;
  InstructionSet set = InstructionSet::Ignored;
  llvm::ArrayRef<uint32_t> operands;

  Id id(size_t index) const { return index < operands.size() ? operands[index] : 0; }
};

class DebugRecords {
 public:
  explicit DebugRecords(const Reader& reader) : reader_(reader) {}

  // Of an OpExtInst, or else of no kind.
  DebugRecord recordOf(const Instruction& instruction) const {
    if (instruction.op != Op::OpExtInst || instruction.size() < 4 || instruction.word(3) > UINT16_MAX) return {};
    const InstructionSet set = reader_.annotations.setOf(instruction.word(2));
    if (set == InstructionSet::OpenCl || set == InstructionSet::Ignored) return {};
    return {static_cast<DebugKind>(instruction.word(3)), set, instruction.after(4).words};
  }

  void add(Id id, const DebugRecord& record) { records_[id] = record; }

  DebugRecord operator[](Id id) const {
    const auto found = records_.find(id);
    return found == records_.end() ? DebugRecord() : found->second;
  }

  llvm::StringRef text(const DebugRecord& record, size_t index) const {
    return reader_.annotations.string(record.id(index));
  }

  uint64_t constant(Id id) const {
    const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(reader_.findValue(id));
    return number ? number->getLimitedValue() : 0;
  }

  // An operand that is a literal in one set, and a constant in the others.
  uint32_t number(const DebugRecord& record, size_t index) const {
    return record.set == InstructionSet::Debug ? record.id(index) : constant(record.id(index));
  }

 private:
  const Reader& reader_;
  std::unordered_map<Id, DebugRecord> records_;
};

}  // namespace weft::compiler::spirv
