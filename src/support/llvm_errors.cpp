#include "support/llvm_errors.hpp"

#include <llvm/Support/ErrorHandling.h>

#include <new>

namespace weft {

void throwWhenLlvmRunsOutOfMemory() {
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
}

}  // namespace weft
