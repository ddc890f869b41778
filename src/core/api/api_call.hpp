// The frame of every entry point. Entry points live in an unnamed namespace within weft::api and are reached only
// through the dispatch table, so the loader's functions of the same names cannot take their place.
#pragma once

#include <pthread.h>

#include <type_traits>

#include "core/context.hpp"
#include "core/object.hpp"

namespace weft::api {

class Call {
 public:
  // A cancellation waits until the call is over: it would leave commands half run, and apiCall would swallow it.
  Call() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_); }
  Call(const Call&) = delete;
  ~Call() { pthread_setcancelstate(cancelState_, nullptr); }

  // From here on, a failure is also sent to the callback of this context, or of this object's `context()`.
  template <class T>
  T& reportTo(T& object) {
    if constexpr (std::is_same_v<T, Context>) {
      context_ = &object;
    } else {
      context_ = &object.context();
    }
    return object;
  }

  const Context* context() const { return context_; }

 private:
  const Context* context_ = nullptr;
  int cancelState_ = 0;
};

// For entry points that return a status. The body takes a Call&, returns nothing, and uses `fail`.
template <class Body>
cl_int apiCall(Body&& body, const char* name = __builtin_FUNCTION()) {
  Call call;
  try {
    body(call);
    return CL_SUCCESS;
  } catch (...) {
    return reportCurrentException(call.context(), name);
  }
}

// For entry points that return what the body returns, or null on failure.
template <class Body>
auto apiCall(cl_int* status, Body&& body, const char* name = __builtin_FUNCTION()) {
  std::invoke_result_t<Body, Call&> result = nullptr;
  const cl_int code = apiCall([&](Call& call) { result = body(call); }, name);
  if (status) *status = code;
  if constexpr (std::is_convertible_v<decltype(result), const IcdHeader*>)
    if (result) noteHandedOver(*result, name);
  return result;
}

// The whole of a clRetain* and of a clRelease*.
template <class T>
cl_int retainCall(typename T::Handle handle, const char* name = __builtin_FUNCTION()) {
  return apiCall([&](Call&) { checked<T>(handle).retain(); }, name);
}

template <class T>
cl_int releaseCall(typename T::Handle handle, const char* name = __builtin_FUNCTION()) {
  return apiCall([&](Call& call) { call.reportTo(checked<T>(handle)).release(T::kInvalidHandle); }, name);
}

}  // namespace weft::api
