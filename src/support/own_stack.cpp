#include "support/own_stack.hpp"

#include <ucontext.h>

namespace weft {
namespace {

void enter(const std::function<void()>* body) noexcept { (*body)(); }

}  // namespace

void callOnStack(std::span<std::byte> stack, const std::function<void()>& body) {
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  callee.uc_link = &caller;
  makecontext(&callee, reinterpret_cast<void (*)()>(enter), 1, &body);  // glibc passes whole pointers
  swapcontext(&caller, &callee);
}

}  // namespace weft
