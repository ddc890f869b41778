#include "tools/debug/fiber.hpp"

#include <sys/mman.h>

#include "core/error.hpp"
#include "support/target/machine.hpp"

namespace weft::debug {
namespace {

constexpr size_t kGuardBytes = 64 << 10;

Fiber* current = nullptr;

}  // namespace

Fiber::Fiber(size_t stackBytes)
    : stackBytes_(stackBytes),
      memory_(mmap(nullptr, kGuardBytes + stackBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (memory_ == MAP_FAILED) fail(CL_OUT_OF_RESOURCES, "no room for a work-item's stack of ", stackBytes, " bytes");
  mprotect(memory_, kGuardBytes, PROT_NONE);
}

Fiber::~Fiber() { munmap(memory_, kGuardBytes + stackBytes_); }

bool Fiber::hasOnStack(const std::byte* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_) <= kGuardBytes + stackBytes_;
}

void Fiber::start(void (*body)()) {
  body_ = body;
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = static_cast<std::byte*>(memory_) + kGuardBytes, .ss_size = stackBytes_};
  own_.uc_link = &caller_;
  makecontext(&own_, enter, 0);
}

// A tail call would drop the frame at which backtraces end.
[[clang::disable_tail_calls]] void Fiber::enter() {
  endBacktracesHere();
  current->body_();
}

void Fiber::resume() {
  current = this;
  swapcontext(&caller_, &own_);
}

void Fiber::pause() { swapcontext(&current->own_, &current->caller_); }

}  // namespace weft::debug
