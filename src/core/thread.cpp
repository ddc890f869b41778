#include "core/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <initializer_list>

#include "support/host_resources.hpp"

namespace weft {
namespace {

constexpr size_t kStackBytes = 8 << 20;

struct StackBounds {
  uintptr_t low = 0;
  size_t bytes = 0;
};

StackBounds findStackBounds() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &low, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(low), bytes};
}

bool createThread(pthread_t& thread, void* (*body)(void*), void* argument) {
  sigset_t signals;
  sigfillset(&signals);
  // A fault goes to the thread that caused it. Blocked, it would kill the process without the host's crash handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) sigdelset(&signals, fault);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  sigset_t own;
  pthread_sigmask(SIG_SETMASK, &signals, &own);  // for the new thread to inherit
  const bool started = pthread_attr_setstacksize(&attributes, kStackBytes) == 0 &&
                       pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace

bool startThread(const char* name, void* (*body)(void*), void* argument) {
  pthread_t thread;
  if (!createThread(thread, body, argument)) return false;
  pthread_setname_np(thread, name);
  spreadOverAllowedCpus(thread);
  pthread_detach(thread);
  return true;
}

size_t stackBytesLeft() {
  thread_local const StackBounds stack = findStackBounds();
  const uintptr_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.low;
  return left < stack.bytes ? left : 0;
}

}  // namespace weft
