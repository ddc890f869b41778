// Gives each instruction a place: in the source, if the module says where, and else in a listing of the module.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/spirv/debug_types.hpp"
#include "compiler/spirv/read_spirv.hpp"

namespace weft::compiler::spirv {

class DebugInfo {
 public:
  DebugInfo(Reader& reader, const SpirvOptions& options);

  // First for all of the module, as a record may come after its use.
  void note(const Instruction& instruction);

  // `instructions` are all of the function's. `listingLine` is that of its OpFunction.
  void beginFunction(llvm::Function& function, Id id, llvm::ArrayRef<Instruction> instructions, uint32_t listingLine);
  // For the debug information within it.
  void follow(const Instruction& instruction);
  llvm::DILocation* currentPlace(uint32_t listingLine);
  void endFunction();

  // Empty if the module does not say. Arguments count from 0.
  llvm::StringRef nameOfArgument(Id function, uint32_t argument) {
    return argumentNames_[{functionRecords_[function], argument + 1}];
  }

  // Returns the files that places name, with the text that the module has of them.
  std::vector<Header> finish();
  bool usesListing() const { return usesListing_; }

 private:
  struct Line {
    Id file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
  };
  struct Declaration {
    llvm::Value* address;
    llvm::DILocalVariable* variable;
    llvm::DILocation* place;
  };

  std::optional<Line> lineOf(const Instruction& instruction) const;
  llvm::DIFile* fileOf(Id sourceOrString);
  llvm::DISubprogram* describeFunction(llvm::StringRef name, llvm::DIFile* file, uint32_t line);
  llvm::DILocalScope* scopeOf(Id id);
  llvm::DILocation* inlinedAt(Id id);
  bool isPlainAddress(Id expression) const;
  void declare(const DebugRecord& record);
  void describeGlobal(const DebugRecord& record);

  Reader& reader_;
  const SpirvOptions& options_;
  llvm::DIBuilder builder_;
  llvm::DIFile* listing_;
  llvm::DICompileUnit* unit_;
  DebugRecords records_;
  DebugTypes types_;
  bool usesListing_ = false;

  std::unordered_map<Id, Id> functionRecords_;  // by the function that they describe
  std::vector<DebugRecord> globals_;
  std::map<std::pair<Id, uint32_t>, llvm::StringRef> argumentNames_;  // by their function's record and their number
  std::map<llvm::StringRef, std::string> texts_;
  std::string* lastText_ = nullptr;
  llvm::SetVector<llvm::DIFile*> usedFiles_;
  std::unordered_map<Id, llvm::DILocalScope*> scopes_;
  std::unordered_map<Id, llvm::DILocation*> calls_;
  std::unordered_map<Id, llvm::DILocalVariable*> variables_;
  llvm::DenseSet<llvm::DISubprogram*> attached_;

  // Of the function that is being read.
  llvm::Function* function_ = nullptr;
  bool isListed_ = false;
  bool hasLine_ = false;
  Line line_;
  DebugRecord scope_;
  llvm::DILocation* place_ = nullptr;  // for those two, once it is asked for
  std::vector<Declaration> declarations_;
};

}  // namespace weft::compiler::spirv
