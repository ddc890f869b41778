// A host's floating-point mode, read and set without Weft's own code for that.
#pragma once

#include <cfenv>
#include <cstdint>

#if defined(__aarch64__)
#include <arm_acle.h>
#else
#include <fpu_control.h>
#include <pmmintrin.h>
#endif

namespace weft::test {

inline uint64_t floatMode() {
#if defined(__aarch64__)
  return __arm_rsr64("fpcr");
#else
  fpu_control_t x87 = 0;
  _FPU_GETCW(x87);
  return uint64_t{_mm_getcsr() & ~_MM_EXCEPT_MASK} << 32 | x87;
#endif
}

// Rounding upward, flushing denormals, every trap that C code can live with, and single precision on the x87.
inline void setOddFloatMode() {
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
#if defined(__aarch64__)
  constexpr uint64_t kFlushToZero = 1 << 24;
  __arm_wsr64("fpcr", floatMode() | kFlushToZero);
#else
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  auto x87 = static_cast<fpu_control_t>(floatMode() & ~_FPU_EXTENDED);
  _FPU_SETCW(x87);
#endif
}

}  // namespace weft::test
