#pragma once

#include <CL/cl.h>

#include <mutex>
#include <vector>

#include "core/callbacks.hpp"

namespace weft {

// What the application wants called when an object goes.
template <class Handle>
class DestructorCalls {
 public:
  using Function = void(CL_CALLBACK*)(Handle handle, void* userData);

  // Fails with CL_INVALID_VALUE for null.
  void add(Function function, void* userData) {
    if (!function) fail(CL_INVALID_VALUE, "pfn_notify is NULL");
    const std::lock_guard lock(mutex_);
    calls_.push_back({function, userData});
  }

  // For the object's destructor. The newest comes first.
  void run(Handle handle) {
    if (calls_.empty()) return;
    Deferral::runOrDefer([handle, calls = std::move(calls_)] {
      for (size_t i = calls.size(); i-- > 0;) calls[i].function(handle, calls[i].userData);
    });
  }

 private:
  struct Call {
    Function function;
    void* userData;
  };

  std::mutex mutex_;
  std::vector<Call> calls_;
};

}  // namespace weft
