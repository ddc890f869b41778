// Clang and LLVM cannot be interrupted, and a few words of source, such as `{[4000000000] = 1}`, can make them ask for
// all the machine's memory at once. But they allocate all the time, so that is where they are stopped, unless they hold
// a lock. The linker sends this library's calls, and no others, through here.
#include <pthread.h>

#include <cstddef>
#include <cstdint>

#include "devices/cpu/common/compiler_thread.hpp"

using weft::cpu::beforeAllocating;
using weft::cpu::countLocksHeld;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes the names.
extern "C" {

void* __real_malloc(size_t bytes);
void* __wrap_malloc(size_t bytes) {
  beforeAllocating(bytes);
  return __real_malloc(bytes);
}

void* __real_realloc(void* block, size_t bytes);
void* __wrap_realloc(void* block, size_t bytes) {
  beforeAllocating(bytes, block);
  return __real_realloc(block, bytes);
}

void* __real_aligned_alloc(size_t alignment, size_t bytes);
void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  beforeAllocating(bytes);
  return __real_aligned_alloc(alignment, bytes);
}

int __real_pthread_once(pthread_once_t* once, void (*body)());
int __wrap_pthread_once(pthread_once_t* once, void (*body)()) {
  countLocksHeld(1);
  const int error = __real_pthread_once(once, body);
  countLocksHeld(-1);
  return error;
}

int __real_pthread_mutex_lock(pthread_mutex_t* mutex);
int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  countLocksHeld(1);
  return __real_pthread_mutex_lock(mutex);
}

int __real_pthread_mutex_unlock(pthread_mutex_t* mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  countLocksHeld(-1);
  return __real_pthread_mutex_unlock(mutex);
}

// These enclose the initializer of a static local variable.
int __real___cxa_guard_acquire(int64_t* guard);
int __wrap___cxa_guard_acquire(int64_t* guard) {
  const int acquired = __real___cxa_guard_acquire(guard);
  countLocksHeld(acquired);
  return acquired;
}

void __real___cxa_guard_release(int64_t* guard);
void __wrap___cxa_guard_release(int64_t* guard) {
  countLocksHeld(-1);
  __real___cxa_guard_release(guard);
}
}
// NOLINTEND(bugprone-reserved-identifier)
