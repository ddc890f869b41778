// The embedded library of OpenCL C built-ins.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Whether a program may call this function without defining it: the library has it, or the compiler lowers it itself.
bool isBuiltin(const llvm::Function& declaration);

// Defines, with internal linkage, each library function that the module declares, and all that those need.
// The module's handles must already be pointers (lowerOpaqueHandles), and its own functions must have been renamed
// (isolateEntry), so that none takes the place of a built-in within the library.
// The GPU's sampler takes milliseconds to read, so leave it out unless an image may ask for it.
llvm::Error linkBuiltins(llvm::Module& module, bool withGpuSampler = true);

}  // namespace weft::compiler
