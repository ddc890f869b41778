// The embedded library of OpenCL C built-ins.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class Type;
}  // namespace llvm

namespace weft::compiler {

// Whether a program may call this function without defining it: the library has it, or the compiler lowers it itself.
bool isBuiltin(const llvm::Function& declaration);

// The symbols of all the overloads that the library has of a function of OpenCL C.
std::vector<llvm::StringRef> symbolsOfBuiltin(llvm::StringRef name);
llvm::Type* resultTypeOfBuiltin(llvm::StringRef symbol, llvm::LLVMContext& context);

// Defines, with internal linkage, each library function that the module declares, and all that those need.
// The module's handles must already be pointers (lowerOpaqueHandles), and its own functions must have been renamed
// (isolateEntry), so that none takes the place of a built-in within the library.
// The GPU's sampler takes milliseconds to read, so leave it out unless an image may ask for it.
llvm::Error linkBuiltins(llvm::Module& module, bool withGpuSampler = true);

}  // namespace weft::compiler
