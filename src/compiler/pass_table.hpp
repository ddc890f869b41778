#pragma once

#include "compiler/compilation.hpp"

namespace weft::compiler {

// One of Weft's own passes. It has one of the two functions.
struct Pass {
  llvm::StringRef name;
  void (*onFunction)(Compilation&, llvm::Function&) = nullptr;
  void (*onModule)(Compilation&) = nullptr;
};

// Null if there is none.
const Pass* findPass(llvm::StringRef name);

}  // namespace weft::compiler
