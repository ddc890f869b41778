// The passes of Preset::Debuggable. Its entry runs one work-item, and asks the runtime for its ids and at each barrier.
#pragma once

#include "abi/kernel_info.hpp"

namespace llvm {
class DISubprogram;
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// For an entry as createEntry made it. Returns the kernel's description, which the entry takes once the kernel is
// inlined, so that the entry is the kernel in a backtrace.
llvm::DISubprogram* prepareDebugEntry(llvm::Function& entry);

// Inlines the kernel's stub and its body, and nothing that they call.
void inlineKernelBody(llvm::Function& entry);

// Built-ins stay out of line, optimised and without debug information, so gdb steps over them.
void keepFunctionsApart(llvm::Module& module, bool hasCollectives);

// Adds a new entry, which hands its box and a DebugKernel to the runtime. Without `anyItemMayStop`, the work-items that
// were not chosen get a copy of the code in which no breakpoint lands.
void addBoxEntry(llvm::Function& item, const KernelInfo& kernel, bool anyItemMayStop);

// Calls kPollSymbol before each atomic or volatile read, so that a work-item which waits lets the others run.
void announcePolls(llvm::Module& module);

}  // namespace weft::compiler
