#pragma once

#include <fpu_control.h>
#include <xmmintrin.h>

namespace weft::cpu {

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

}  // namespace weft::cpu
