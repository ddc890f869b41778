// Where OpenCL leaves a value unspecified, Clang's IR often has poison or undef. LLVM may then delete the code that
// depends on it, or assume that it lies in a range where it does not. These give each such value a definite one.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// For conversions and subscripts out of range, the missing component of a 3-vector, and constant expressions with no
// value. Run it on the program's own functions, before any optimisation.
void defineValues(llvm::Function& function);

// Makes variables that nothing has set zero. Run it straight after each promotion of variables to registers.
void zeroUnsetValues(llvm::Function& function);

// Drops the hints that stop being true once lanes share code and gangs share stack slots.
void dropHints(llvm::Function& function);

// Nothing but its work-item can see private memory. Code for GPUs makes it volatile to steer their register allocators.
// Reals stay volatile under the relaxed-math options, where that is how a program keeps a rounding that it needs.
void dropPrivateVolatile(llvm::Module& module);

}  // namespace weft::compiler
