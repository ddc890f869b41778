#pragma once

#include <ucontext.h>

#include <cstddef>

namespace weft::debug {

// A call on a stack of its own, which can pause. Under a debugger each work-item of a group has one, so that a barrier
// is an ordinary call, and `next` comes back from it in the same work-item.
class Fiber {
 public:
  // Fails with CL_OUT_OF_RESOURCES.
  explicit Fiber(size_t stackBytes);
  Fiber(const Fiber&) = delete;
  ~Fiber();

  size_t stackBytes() const { return stackBytes_; }
  bool hasOnStack(const std::byte* address) const;

  // The body starts at the next `resume`, and may not throw.
  void start(void (*body)());
  // Returns when the body does, or pauses. One thread at a time may use fibers.
  void resume();
  static void pause();

 private:
  static void enter();

  size_t stackBytes_;
  void* memory_;
  void (*body_)() = nullptr;
  ucontext_t own_{};
  ucontext_t caller_{};
};

}  // namespace weft::debug
