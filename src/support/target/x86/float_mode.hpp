#pragma once

#include <fpu_control.h>
#include <pmmintrin.h>

namespace weft {

// The x87 mode matters too, as the C library's printf rounds by it.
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

inline void setFlushingOfDenormals(bool isOn) {
  constexpr unsigned kBits = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  _mm_setcsr(isOn ? _mm_getcsr() | kBits : _mm_getcsr() & ~kBits);
}

}  // namespace weft
