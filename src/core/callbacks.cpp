#include "core/callbacks.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "core/thread.hpp"
#include "support/fork.hpp"
#include "support/sync.hpp"
#include "support/system_names.hpp"

namespace weft {
namespace {

constexpr Duration kLingerTime = std::chrono::milliseconds(20);
constexpr Duration kLookInterval = std::chrono::microseconds(200);
// To linger is to wait briefly for callbacks to return. After this many misses in a row, waits stop lingering, except
// for one try in each kMissesPerRetry.
constexpr uint64_t kMissesToGiveUp = 2;
constexpr uint64_t kMissesPerRetry = 128;

struct Mailbox {
  std::mutex mutex;
  std::condition_variable filled;
  CallbackList due;
  bool hasThread = false;
};

constinit PerProcess<Mailbox> mailbox;

thread_local bool isCallbackThread = false;
thread_local const Deferral* currentDeferral = nullptr;

// Counts the starts and ends of callbacks, so it is odd while one runs. A callback that has outlasted a linger is
// likely to need a lock that the waiting thread holds, so its phase is noted and nobody lingers for it again.
std::atomic<uint64_t> phase = 0;
std::atomic<uint64_t> stuckPhase = 0;
std::atomic<pid_t> callbackThreadId = 0;

// A miss is a linger that ended with callbacks still owed. Before the first, no linger is cut short.
std::atomic<bool> hasMissed = false;
std::atomic<uint64_t> missesInARow = 0;

// Mutexes, semaphores and the like sleep in `futex` with no time limit. False if the system does not tell.
bool callbackSleepsOnLock() {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "/proc/self/task/%d/syscall", callbackThreadId.load());
  std::FILE* file = std::fopen(text.data(), "rce");
  if (!file) return false;
  char* next = std::fgets(text.data(), text.size(), file);  // the call's number, then its arguments
  std::fclose(file);
  if (!next || std::strtol(next, &next, 10) != SYS_futex) return false;
  for (int skipped = 0; skipped < 3; ++skipped) std::strtoull(next, &next, 16);
  return std::strtoull(next, nullptr, 16) == 0;
}

void CL_CALLBACK runDeferred(cl_event /*unused*/, cl_int /*unused*/, void* work) {
  (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(work)))();
}

CallbackList takeDue() {
  Mailbox& inbox = mailbox.get();
  std::unique_lock lock(inbox.mutex);
  inbox.filled.wait(lock, [&] { return !inbox.due.empty(); });
  return std::exchange(inbox.due, {});
}

void* runCallbacks(void* /*unused*/) {
  isCallbackThread = true;
  callbackThreadId = threadId();
  for (;;) {
    for (CallbackList due = takeDue(); !due.empty(); due.pop_front()) {
      const EventCallback& callback = due.front();
      ++phase;
      callback.function(callback.event, callback.status, callback.userData);
      ++phase;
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
  if (isCallbackThread || (phase % 2 == 1 && phase == stuckPhase)) return;
  const bool isWary = hasMissed;
  // A callback that spins on the waiting thread's lock looks like one that computes. Only repeated misses give it away.
  const uint64_t misses = missesInARow;
  const bool hasGivenUp = misses >= kMissesToGiveUp && misses % kMissesPerRetry != 0;

  const Clock::time_point end = Clock::now() + kLingerTime;
  for (Duration left = kLingerTime; left > Duration::zero(); left = end - Clock::now()) {
    const int32_t count = count_.load(std::memory_order_acquire);
    if (count == 0) {
      missesInARow = 0;
      return;
    }
    const uint64_t watched = phase;
    sleepWhile(count_, count, isWary ? kLookInterval : left);
    if (!isWary || watched % 2 == 0 || phase != watched) continue;
    if (hasGivenUp) break;
    if (callbackSleepsOnLock() && phase == watched) {
      stuckPhase = watched;
      return;
    }
  }
  stuckPhase = phase.load();
  hasMissed = true;
  ++missesInARow;
}

void openCallbackThread() {
  Mailbox& inbox = mailbox.get();
  const std::lock_guard lock(inbox.mutex);
  if (!inbox.hasThread && !startThread("weft-callbacks", runCallbacks, nullptr))
    fail(CL_OUT_OF_HOST_MEMORY, "the system refused the thread that runs callbacks");
  inbox.hasThread = true;
}

void postCallback(CallbackList& from, CallbackList::iterator callback) noexcept {
  Mailbox& inbox = mailbox.get();
  const std::lock_guard lock(inbox.mutex);
  inbox.due.splice(inbox.due.end(), from, callback);
  inbox.filled.notify_one();
}

Deferral::Deferral(Object& owner, std::array<CallbackCount*, 2> counts) : owner_(owner), counts_(counts) {
  currentDeferral = this;
}

Deferral::~Deferral() { currentDeferral = nullptr; }

void Deferral::runOrDefer(const std::function<void()>& work) noexcept {
  if (!currentDeferral) return work();
  CallbackList added;
  try {
    openCallbackThread();
    added.push_back({runDeferred, nullptr, nullptr, CL_COMPLETE, currentDeferral->counts_, &currentDeferral->owner_});
    added.front().userData = new std::function(work);
  } catch (const std::exception&) {
    return work();
  }
  for (CallbackCount* count : added.front().counts) count->add();
  postCallback(added, added.begin());
}

}  // namespace weft
