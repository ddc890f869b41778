#pragma once

#include <llvm/Support/Error.h>

namespace weft::cpu {

// Work that was stopped for its size or its time. A more modest try may succeed.
class TooCostly final : public llvm::ErrorInfo<TooCostly, llvm::StringError> {
 public:
  using ErrorInfo::ErrorInfo;

  static inline char ID = 0;
};

inline llvm::Error tooCostly(const llvm::Twine& reason) {
  return llvm::make_error<TooCostly>(reason, llvm::inconvertibleErrorCode());
}

}  // namespace weft::cpu
