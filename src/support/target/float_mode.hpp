// A DefaultFloatMode rounds to nearest, keeps denormals and traps nothing for as long as it lives. Then the thread has
// its own mode and flags again. <cfenv> would cost more than a small launch.
#pragma once

#if defined(__aarch64__)
#include "support/target/aarch64/float_mode.hpp"
#else
#include "support/target/x86/float_mode.hpp"
#endif

namespace weft {

// For -cl-denorms-are-zero: within a DefaultFloatMode, makes denormal operands and results zero while it lives.
class FlushDenormals {
 public:
  explicit FlushDenormals(bool wanted) : wanted_(wanted) {
    if (wanted_) setFlushingOfDenormals(true);
  }
  ~FlushDenormals() {
    if (wanted_) setFlushingOfDenormals(false);
  }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  bool wanted_;
};

}  // namespace weft
