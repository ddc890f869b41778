// All that a module says about its ids before it defines them.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/spirv/instruction.hpp"

namespace weft::compiler::spirv {

enum class InstructionSet : uint8_t {
  OpenCl,
  Debug,             // OpenCL.DebugInfo.100, whose numbers are literals
  NonSemanticDebug,  // NonSemantic.Shader.DebugInfo.100, whose numbers are constants
  IntelDebug,        // its version 200, which Intel's compilers write
  Ignored,
};

struct EntryPoint {
  Id function;
  llvm::StringRef name;
};

class Annotations {
 public:
  // Returns false for an instruction of another kind. Refuses a module that needs what the device lacks.
  bool read(const Instruction& instruction);

  // These are empty if the module has none.
  llvm::StringRef nameOf(Id id) const;
  // The name of its first entry point, or else its own.
  llvm::StringRef nameOfFunction(Id function) const;
  llvm::StringRef string(Id id) const;
  // The decoration's operands.
  std::optional<Instruction> find(Id id, spv::Decoration decoration) const;
  bool has(Id id, spv::Decoration decoration) const { return find(id, decoration).has_value(); }
  bool isPassedByValue(Id parameter) const;
  // By which the host may read and write the variable.
  llvm::StringRef hostNameOf(Id variable) const;
  // Each starts at its mode.
  llvm::ArrayRef<Instruction> executionModesOf(Id function) const;
  InstructionSet setOf(Id import) const;
  // Whether the instruction only describes the source.
  bool isDebugInformation(const Instruction& instruction) const;
  // For each argument, as the source spelled it. LLVM's translator leaves these in strings.
  llvm::StringRef argumentTypesOf(llvm::StringRef kernel) const;

  std::vector<EntryPoint> entryPoints;
  std::vector<std::pair<Id, std::string>> embeddedSources;  // by the string that names the file
  bool hasMemoryModel = false;
  // It comes from OpenCL C 1.x, whose atomics and fences name no scope. Compilers make one up.
  bool isOpenClC1 = false;
  // It declares one of the capabilities that only Intel's compilers know.
  bool usesIntelDialect = false;

 private:
  void readCapability(const Instruction& instruction);
  void readImport(const Instruction& instruction);
  void readSource(const Instruction& instruction);
  void decorate(const Instruction& instruction);
  void decorateAsGroup(const Instruction& instruction);

  std::unordered_map<Id, llvm::StringRef> names_;
  std::unordered_map<Id, llvm::StringRef> kernelNames_;  // by function
  std::unordered_map<Id, llvm::StringRef> strings_;
  std::unordered_map<Id, std::map<spv::Decoration, Instruction>> decorations_;
  std::unordered_map<Id, std::vector<Instruction>> executionModes_;
  std::unordered_map<Id, InstructionSet> sets_;
  std::map<llvm::StringRef, llvm::StringRef> argumentTypes_;
};

}  // namespace weft::compiler::spirv
