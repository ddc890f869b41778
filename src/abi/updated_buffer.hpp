// A buffer that a kernel touches only through atomic updates of one kind, whose results it ignores. No work-item can
// tell when such an update lands, so a worker may gather its own in a copy and merge that into the buffer at the end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

// Subtraction counts as addition.
enum class UpdateKind : uint8_t {
  Add,
  And,
  Or,
  Xor,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  RealAdd,
};

struct UpdatedBuffer {
  uint32_t argument = 0;  // its place among the kernel's
  UpdateKind kind = UpdateKind::Add;
  bool isWide = false;   // its elements have 64 bits, not 32
  uint32_t updates = 0;  // how many the code has
  bool inLoop = false;   // a work-item may repeat one of them

  size_t elementBytes() const { return isWide ? 8 : 4; }
};

// Kernels seldom have more, and each copy needs a gap around it.
inline constexpr size_t kMaxUpdatedBuffers = 8;

}  // namespace weft
