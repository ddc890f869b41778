#pragma once

#include <ucontext.h>

#include <cstdint>

namespace weft {

// The instruction that a signal interrupted, from its handler's last argument.
inline uintptr_t interruptedAt(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

}  // namespace weft
