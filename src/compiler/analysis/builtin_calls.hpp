// Tells which built-in a call or a declaration is. This is the only code that reads mangled names.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "abi/builtins.hpp"

namespace llvm {
class CallInst;
class Function;
class Value;
}  // namespace llvm

namespace weft::compiler {

// "vload4" for any overload of it, or for a call to one. Empty for all else, the program's own functions included.
llvm::StringRef builtinName(const llvm::Value& callOrFunction);
inline const BuiltinInfo& builtinOf(const llvm::Value& callOrFunction) {
  return builtinNamed(builtinName(callOrFunction));
}

// The same for a function that may have its body from the library already.
llvm::StringRef nameInSymbol(llvm::StringRef symbol);

// What IR does not keep of a parameter's type.
struct ParameterType {
  uint64_t pointeeBytes = 0;
  unsigned imageDimensions = 0;  // 0 if it is no image
  bool isImageArray = false;
  bool isSampler = false;
  bool isAtomic = false;  // it points to an atomic type
  bool isMemoryOrder = false;
  bool isMemoryScope = false;
  bool isUnsigned = false;
};

llvm::SmallVector<ParameterType, 4> parameterTypes(const llvm::Function& builtin);

// The parameters in a mangled name, without their qualifiers, such as "unsigned int vector[4], float AS1*".
std::string plainParametersOf(llvm::StringRef symbol);

// SPIR-V need not say whether an image's integers have a sign, so such a call suits both kinds.
void markEitherSign(llvm::CallInst& imageCall);
bool suitsEitherSign(const llvm::CallInst& imageCall);

// The symbol of the overload whose one pointer is to private memory.
std::string overloadForPrivateMemory(const llvm::Function& builtin);

}  // namespace weft::compiler
