#pragma once

#include <arm_acle.h>

#include <cstdint>

namespace weft {

// In the default mode, all bits of the control register are clear.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : control_(__arm_rsr64("fpcr")), flags_(__arm_rsr64("fpsr")) {
    if (control_ != 0) __arm_wsr64("fpcr", 0);
  }
  ~DefaultFloatMode() {
    if (__arm_rsr64("fpcr") != control_) __arm_wsr64("fpcr", control_);
    if (__arm_rsr64("fpsr") != flags_) __arm_wsr64("fpsr", flags_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  uint64_t control_;
  uint64_t flags_;
};

inline void setFlushingOfDenormals(bool isOn) {
  constexpr uint64_t kFlushToZero = 1 << 24;
  __arm_wsr64("fpcr", isOn ? kFlushToZero : 0);
}

}  // namespace weft
