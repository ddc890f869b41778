// Finds the loops in which a work-item may wait for another. docs/runtime.md has the promise that this keeps.
//
// A loop waits if whether it ends may depend on shared memory that it reads anew, unless it is shown to end anyway.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class Module;
template <class IRUnit, class... Extra>
class AnalysisManager;
}  // namespace llvm

namespace weft::compiler {

struct WaitingLoops {
  // The headers of the loops that may wait for a work-item of their own group. A loop with a barrier in each iteration
  // is not among them, as the barrier lets the whole group run.
  llvm::SmallVector<llvm::BasicBlock*, 2> withinGroup;
  bool acrossGroups = false;
};

// For an entry function with everything inlined, its variables in registers and its barriers as markers.
WaitingLoops findWaitingLoops(llvm::Function& entry, llvm::AnalysisManager<llvm::Function>& analyses);

bool hasBackEdge(const llvm::Function& function);
llvm::SmallVector<llvm::BasicBlock*, 2> loopHeadersOf(llvm::Function& function);

// Rough tests, for code that is not ready for findWaitingLoops. An atomic, a fence or a volatile access may poll, and a
// module that has both such an instruction and a loop may wait.
bool mayPoll(const llvm::Instruction& instruction);
bool mayWait(const llvm::Module& module);

}  // namespace weft::compiler
