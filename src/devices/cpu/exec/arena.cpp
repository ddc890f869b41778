#include "devices/cpu/exec/arena.hpp"

#include <bit>

#include "core/error.hpp"

namespace weft::cpu {

void Arena::resize(size_t bytes) {
  memory_ = {};
  capacity_ = 0;
  if (bytes == 0) return;
  const size_t capacity = bytes < kKeptBytes ? std::bit_ceil(bytes) : bytes;
  try {
    memory_ = Allocation(capacity);
  } catch (const Error&) {
    fail(CL_OUT_OF_RESOURCES, "no room for the ", bytes, " bytes of local or private memory that a worker needs");
  }
  memory_.expectUse(bytes);
  capacity_ = capacity;
}

}  // namespace weft::cpu
