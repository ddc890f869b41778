#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <cstdint>

namespace weft::compiler {

// What a function does, together with all that it calls.
struct FunctionSummary {
  llvm::SmallSetVector<const llvm::GlobalVariable*, 4> localVariables;
  uint64_t privateBytes = 0;       // along its deepest chain of calls
  uint64_t arrayBytes = 0;         // of large private variables, with each call inlined
  uint64_t instructions = 0;       // with each call inlined
  uint64_t plainInstructions = 0;  // with only the calls inlined that must be
  bool mustBeInlined = false;      // it reaches local memory, or a built-in that needs the entry function
  bool synchronizes = false;
  bool observesGroups = false;
  bool ordersAccesses = false;
  bool hasCollectives = false;
  bool printsOutput = false;
};

class CallGraph {
 public:
  explicit CallGraph(const llvm::Module& module);

  const FunctionSummary& summary(const llvm::Function& function) const { return summaries_.find(&function)->second; }
  // The calls that close a cycle. If there are any, the summaries are incomplete.
  llvm::ArrayRef<const llvm::CallBase*> recursiveCalls() const { return recursiveCalls_; }

 private:
  void summarize(const llvm::Function& function);

  llvm::DenseMap<const llvm::Function*, FunctionSummary> summaries_;
  llvm::DenseSet<const llvm::Function*> entered_;
  llvm::SmallVector<const llvm::CallBase*> recursiveCalls_;
};

// Also through a prototype that does not match the definition. Null for inline assembly.
const llvm::Function* calleeOf(const llvm::CallBase& call);

}  // namespace weft::compiler
