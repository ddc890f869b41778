// Handles whose copies retain, so that every thread retains and releases all the time.
#pragma once

#include <CL/cl.h>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <mutex>
#include <string>
#include <type_traits>

namespace weft::test {

// Prints the problem with the round's seed, and ends the process: other threads may be anywhere.
[[noreturn]] void giveUp(const std::string& problem);

inline void require(bool condition, const char* promise, const char* where = __builtin_FUNCTION()) {
  if (!condition) giveUp(std::string(where) + ": it is not true that " + promise);
}

inline void succeed(cl_int status, const char* where = __builtin_FUNCTION()) {
  if (status != CL_SUCCESS) giveUp(std::string(where) + ": a call returned " + std::to_string(status));
}

template <class Handle>
using Held = boost::intrusive_ptr<std::remove_pointer_t<Handle>>;

template <class Create, class... Args>
auto create(Create function, Args... args) {
  cl_int status = CL_INVALID_VALUE;
  const auto handle = function(args..., &status);
  succeed(status, __PRETTY_FUNCTION__);
  return Held<std::remove_const_t<decltype(handle)>>(handle, /*add_ref=*/false);
}

template <class T, class Query, class Handle>
T info(Query query, Handle handle, cl_uint parameter) {
  T value{};
  succeed(query(handle, parameter, sizeof value, &value, nullptr), __PRETTY_FUNCTION__);
  return value;
}

// A place where one thread leaves a value for the others.
template <class T>
class Slot {
 public:
  T get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  // The old value is dropped after the lock, as that may run callbacks.
  void set(T value) {
    const std::lock_guard lock(mutex_);
    std::swap(value_, value);
  }

 private:
  mutable std::mutex mutex_;
  T value_;
};

}  // namespace weft::test

#define WEFT_COUNTED(Handle, Name)                                                                  \
  inline void intrusive_ptr_add_ref(Handle handle) { weft::test::succeed(clRetain##Name(handle)); } \
  inline void intrusive_ptr_release(Handle handle) { weft::test::succeed(clRelease##Name(handle)); }
WEFT_COUNTED(cl_context, Context)
WEFT_COUNTED(cl_command_queue, CommandQueue)
WEFT_COUNTED(cl_mem, MemObject)
WEFT_COUNTED(cl_sampler, Sampler)
WEFT_COUNTED(cl_program, Program)
WEFT_COUNTED(cl_kernel, Kernel)
WEFT_COUNTED(cl_event, Event)
#undef WEFT_COUNTED
