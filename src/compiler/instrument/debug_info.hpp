// Turns the debug information that Clang writes for spir64 into what gdb needs.
#pragma once

namespace llvm {
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Clang gives each kernel a stub that calls its body. This leaves the debug information, under the kernel's name, to
// the bodies alone, and returns the body of `kernel`.
llvm::Function& hideKernelStubs(llvm::Function& kernel);

// Makes the entry refer to the program's __constant variables, so that those which Clang folded away can be printed.
void keepConstants(llvm::Function& entry);

// Drops the address spaces from the variables' locations, and marks the functions that gdb would call wrongly.
void adaptDebugInfo(llvm::Module& module);

// Reaches each __local variable through a pointer that the entry sets, and that the debug information follows.
// Run before placeLocalVariables.
void pointToLocalVariables(llvm::Function& entry);

// Debug information cannot place a variable at another module's symbol, so it gets a pointer to that.
void describeImported(llvm::GlobalVariable& variable, llvm::GlobalVariable& imported);

// Makes calls to the runtime go through their addresses. A debugger that steps over a call can lose its way in a
// linker's stub, which has no name and no description of its frame.
void callWithoutStubs(llvm::Module& module);

}  // namespace weft::compiler
