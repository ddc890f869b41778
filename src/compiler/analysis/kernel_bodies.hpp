// Clang makes two functions of a kernel: a stub with the kernel's name, and the body that the stub calls.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

// The kernel's symbol for that of its body. Any other symbol is returned as it is.
inline llvm::StringRef withoutBodyPrefix(llvm::StringRef symbol) {
  symbol.consume_front("__clang_ocl_kern_imp_");
  return symbol;
}

}  // namespace weft::compiler
