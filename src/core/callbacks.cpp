#include "core/callbacks.hpp"

#include <condition_variable>
#include <mutex>

#include "core/sync.hpp"
#include "core/thread.hpp"

namespace weft {
namespace {

constexpr Duration kLingerTime = std::chrono::milliseconds(20);

struct Mailbox {
  std::mutex mutex;
  std::condition_variable filled;
  CallbackList due;
  bool hasThread = false;
};

Mailbox& mailbox() {
  static Mailbox& instance = *new Mailbox;
  return instance;
}

thread_local bool isCallbackThread = false;

CallbackList takeDue() {
  Mailbox& box = mailbox();
  std::unique_lock lock(box.mutex);
  box.filled.wait(lock, [&] { return !box.due.empty(); });
  return std::exchange(box.due, {});
}

void* runCallbacks(void* /*unused*/) {
  isCallbackThread = true;
  for (;;) {
    for (CallbackList due = takeDue(); !due.empty(); due.pop_front()) {
      const EventCallback& callback = due.front();
      callback.function(callback.event, callback.status, callback.userData);
      for (CallbackCount* count : callback.counts)
        if (count) count->remove();
    }
  }
}

}  // namespace

void CallbackCount::remove() {
  if (count_.fetch_sub(1, std::memory_order_release) == 1) wakeSleepers(count_);
}

void CallbackCount::lingerForRest() const {
  if (isCallbackThread) return;
  const Clock::time_point end = Clock::now() + kLingerTime;
  for (Duration left = kLingerTime; left > Duration::zero(); left = end - Clock::now()) {
    const int32_t count = count_.load(std::memory_order_acquire);
    if (count == 0) return;
    sleepWhile(count_, count, left);
  }
}

void openCallbackThread() {
  Mailbox& box = mailbox();
  const std::lock_guard lock(box.mutex);
  if (!box.hasThread && !startThread("weft-callbacks", runCallbacks, nullptr))
    fail(CL_OUT_OF_HOST_MEMORY, "the system refused the thread that runs callbacks");
  box.hasThread = true;
}

void postCallback(CallbackList& from, CallbackList::iterator callback) noexcept {
  Mailbox& box = mailbox();
  const std::lock_guard lock(box.mutex);
  box.due.splice(box.due.end(), from, callback);
  box.filled.notify_one();
}

}  // namespace weft
