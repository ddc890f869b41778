// What the parts of the reader share: the meaning of each id so far, and the rules for instructions.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <unordered_map>

#include "compiler/spirv/annotations.hpp"
#include "compiler/spirv/library.hpp"

namespace weft::compiler::spirv {

// A sampled image is a struct of an image and a sampler.
struct TypeEntry {
  llvm::Type* type = nullptr;
  Id pointee = 0;
  uint64_t parts = 1;  // how many types a walk over its members meets
};

class Reader {
 public:
  Reader(llvm::Module& module, const Annotations& annotations)
      : module(module), annotations(annotations), builder(module.getContext()), library(module, builder) {}

  // These refuse an id that is not defined, or not yet, as that kind of thing.
  const TypeEntry& typeEntry(Id id) const;
  // A type that values can have.
  llvm::Type* dataType(Id id) const;
  llvm::Type* pointeeOf(Id pointerType) const;
  llvm::Value* value(Id id);
  llvm::Type* pointeeOfValue(Id pointer) const;
  uint64_t constant(Id id) const;

  // Null if there is none.
  llvm::Value* findValue(Id id) const;
  llvm::MaybeAlign alignmentOf(Id id) const;

  void defineType(Id id, const TypeEntry& entry) { types_[id] = entry; }
  // Refuses a value of another type.
  void define(Id id, Id type, llvm::Value* value);
  // As in Clang's code, each use of a literal sampler is a call.
  void defineSampler(Id id, Id type, uint32_t bits);

  llvm::Module& module;
  const Annotations& annotations;
  llvm::IRBuilder<> builder;
  Library library;

 private:
  struct ValueEntry {
    llvm::Value* value;
    Id type;
    bool isSamplerLiteral;
  };

  const ValueEntry& valueEntry(Id id) const;

  std::unordered_map<Id, TypeEntry> types_;
  std::unordered_map<Id, ValueEntry> values_;
};

struct Rule;

// An instruction that is being turned into IR. Its operands are numbered from after the result's id.
struct Operation : Instruction {
  Reader& reader;
  llvm::IRBuilder<>& builder;
  const Rule& rule;
  Id id = 0;
  llvm::Type* type = nullptr;  // of the result, if there is one

  // Each of these refuses an operand of another kind.
  llvm::Value* value(size_t index) const { return reader.value(word(index)); }
  llvm::Value* value(size_t index, llvm::Type* wanted) const;
  llvm::Value* likeResult(size_t index) const { return value(index, type); }
  // A scalar or a vector.
  llvm::Value* integers(size_t index) const;
  llvm::Value* reals(size_t index) const;
  llvm::Value* booleans(size_t index) const;
  llvm::Value* vector(size_t index) const;
  llvm::Value* pointer(size_t index) const;
  // A scalar, converted to that width.
  llvm::Value* integer(size_t index, unsigned bits, Sign sign = Sign::Unsigned) const;
  uint64_t constant(size_t index) const { return reader.constant(word(index)); }

  bool isDecorated(spv::Decoration decoration) const { return reader.annotations.has(id, decoration); }
  llvm::CallInst* call(const llvm::Twine& name, llvm::ArrayRef<Argument> arguments) const {
    return reader.library.call(name, arguments);
  }
};

// A row of the tables that say how to read each instruction that computes or touches memory.
struct Rule {
  Op op;
  llvm::Value* (*read)(const Operation&);  // returns the result, or null if there is none
  // What tells the instructions apart that share a function: an opcode of LLVM's, or the name of a built-in.
  unsigned code = 0;
  const char* name = nullptr;
  Sign sign = Sign::Unsigned;
};

// Each is in the file of its name.
llvm::ArrayRef<Rule> arithmeticRules();
llvm::ArrayRef<Rule> atomicRules();
llvm::ArrayRef<Rule> compositeRules();
llvm::ArrayRef<Rule> conversionRules();
llvm::ArrayRef<Rule> extendedRules();
llvm::ArrayRef<Rule> groupRules();
llvm::ArrayRef<Rule> imageRules();
llvm::ArrayRef<Rule> memoryRules();

// Reads an instruction by its rule, at the builder's place. Refuses one that has none.
void readOperation(Reader& reader, const Instruction& instruction);

// 1 for a scalar.
unsigned componentsOf(const llvm::Type* type);
// How many members, elements or components a composite has. 0 for any other type.
uint64_t partsOf(const llvm::Type* type);
// Refuses an index past the composite's end.
llvm::Type* partType(const llvm::Type* whole, uint32_t index);
// Splits a vector, or takes a scalar as it is.
llvm::SmallVector<llvm::Value*> splitVector(llvm::IRBuilder<>& builder, llvm::Value* value);
// One component makes a scalar.
llvm::Value* joinVector(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> components);
bool isHandle(const llvm::Type* type, llvm::StringRef name);
// Calls one of the module's functions, with its calling convention and the attributes of its parameters.
llvm::CallInst* callDirectly(llvm::IRBuilder<>& builder, llvm::Function& callee,
                             llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace weft::compiler::spirv
