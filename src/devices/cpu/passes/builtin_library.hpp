// The embedded library of OpenCL C built-ins.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Module;
}

namespace weft::cpu {

// Whether a program may call this symbol without defining it: the library has it, or the compiler lowers it itself.
bool isBuiltin(llvm::StringRef symbol);

// "barrier" for _Z7barrierj. A symbol that is not mangled is its own name.
llvm::StringRef unmangledName(llvm::StringRef symbol);

// Defines, with internal linkage, each library function that the module declares, and all that those need.
// The module's handles must already be pointers (lowerOpaqueHandles).
llvm::Error linkBuiltins(llvm::Module& module);

}  // namespace weft::cpu
