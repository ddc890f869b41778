#pragma once

#include "compiler/spirv/debug_records.hpp"

namespace weft::compiler::spirv {

// The types of the source's variables, as far as a debugger needs them to print a value.
class DebugTypes {
 public:
  DebugTypes(const DebugRecords& records, llvm::DIBuilder& builder, llvm::LLVMContext& context)
      : records_(records), builder_(builder), context_(context) {}

  // Null stands for void, and for what cannot be described.
  llvm::DIType* typeOf(Id id);

 private:
  llvm::DIType* translate(Id id, const DebugRecord& record);
  llvm::DIType* basicType(const DebugRecord& record);
  llvm::DIType* sequenceType(const DebugRecord& record);
  llvm::DIType* compositeType(Id id, const DebugRecord& record);
  llvm::DIType* memberOf(llvm::DICompositeType& whole, const DebugRecord& record);

  const DebugRecords& records_;
  llvm::DIBuilder& builder_;
  llvm::LLVMContext& context_;
  std::unordered_map<Id, llvm::DIType*> types_;
};

}  // namespace weft::compiler::spirv
