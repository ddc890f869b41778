#pragma once

#include <fpu_control.h>
#include <pmmintrin.h>

namespace weft {

// Round to nearest, denormals kept and no traps for as long as it lives; then the thread's own mode and flags again.
// The x87 mode matters too, as the C library's printf rounds by it. <cfenv> would cost more than a small launch.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : sse_(_mm_getcsr()) {
    _FPU_GETCW(x87_);
    if ((sse_ & ~_MM_EXCEPT_MASK) != kDefaultSse) _mm_setcsr(kDefaultSse);
    if (x87_ != _FPU_DEFAULT) setX87(_FPU_DEFAULT);
  }
  ~DefaultFloatMode() {
    if (_mm_getcsr() != sse_) _mm_setcsr(sse_);
    if (x87_ != _FPU_DEFAULT) setX87(x87_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  static constexpr unsigned kDefaultSse = _MM_MASK_MASK;

  static void setX87(fpu_control_t mode) { _FPU_SETCW(mode); }

  unsigned sse_;
  fpu_control_t x87_;
};

// For -cl-denorms-are-zero: within a DefaultFloatMode, makes denormal operands and results zero while it lives.
class FlushDenormals {
 public:
  explicit FlushDenormals(bool wanted) : wanted_(wanted) {
    if (wanted_) _mm_setcsr(_mm_getcsr() | kBits);
  }
  ~FlushDenormals() {
    if (wanted_) _mm_setcsr(_mm_getcsr() & ~kBits);
  }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr unsigned kBits = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

  bool wanted_;
};

}  // namespace weft
