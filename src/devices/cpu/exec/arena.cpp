#include "devices/cpu/exec/arena.hpp"

#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/settings.hpp"

namespace weft::cpu {

// A GPU's local memory holds what earlier kernels have left there, and not zeros.
constexpr int kStaleByte = 0x5b;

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
  if (settings().card) std::memset(memory_.data(), kStaleByte, capacity);
  capacity_ = capacity;
}

}  // namespace weft::cpu
