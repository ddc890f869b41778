// Event callbacks run on a thread of their own, in the order they fell due. They hold up no command, never nest, and
// never run on a thread that may hold one of the application's locks.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <list>

#include "core/object.hpp"

namespace weft {

// Callbacks that are registered and have not returned yet.
class CallbackCount {
 public:
  void add() { count_.fetch_add(1, std::memory_order_relaxed); }
  void remove();
  // OpenCL lets a wait return before the callbacks have run, but applications often count on the opposite. So a wait
  // lingers for them; only briefly, as one may need a lock that the waiting thread holds.
  void linger() const {
    if (count_.load(std::memory_order_acquire) != 0) lingerForRest();
  }

 private:
  void lingerForRest() const;

  std::atomic<int32_t> count_{0};
};

struct EventCallback {
  using Function = void(CL_CALLBACK*)(cl_event event, cl_int status, void* userData);

  Function function;
  void* userData;
  cl_event event;
  cl_int status;                         // the one it waits for, and then the one it is told
  std::array<CallbackCount*, 2> counts;  // the event's, and its queue's or null
  Ref<Object> owner;                     // the event, once the callback is due
};

// A list, so that handing callbacks over cannot fail.
using CallbackList = std::list<EventCallback>;

// Call before the first callback is registered. Fails if the thread cannot start.
void openCallbackThread();
void postCallback(CallbackList& from, CallbackList::iterator callback) noexcept;

// While one of these lives, `runOrDefer` on its thread hands work to the callback thread. The counts owe it meanwhile,
// and the owner keeps them alive.
class Deferral {
 public:
  Deferral(Object& owner, std::array<CallbackCount*, 2> counts);
  Deferral(const Deferral&) = delete;
  ~Deferral();

  static void runOrDefer(const std::function<void()>& work) noexcept;

 private:
  Object& owner_;
  std::array<CallbackCount*, 2> counts_;
};

}  // namespace weft
