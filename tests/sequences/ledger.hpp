// What one thread asked for and saw. Which commands fail depends on timing, so all is judged when the round is over.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "sequences/handles.hpp"

namespace weft::test {

// Rises with each call, on any thread. It is no synchronisation, which would hide races from ThreadSanitizer.
uint64_t tick();

// A command or a user event.
struct Step {
  static constexpr uint64_t kNoQueue = 0;

  bool hasEnded() const { return status.load() <= CL_COMPLETE; }
  bool hasFailed() const { return status.load() < CL_COMPLETE; }
  // For each status that a query, a wait or a callback gives.
  void observe(cl_int seen);

  const char* name = "";
  uint64_t queue = kNoQueue;
  // Ticks around the call that queued it; for a user event, from its creation until it was set.
  uint64_t began = 0;
  uint64_t returned = 0;
  std::vector<const Step*> waitList;
  // Does to the model what the command does to memory. False if the command saw other data than the model has.
  std::function<bool()> replay;
  std::atomic<cl_int> status = CL_QUEUED;
  Held<cl_event> event;  // null if the status comes another way, so that the event can go early
};

// Totals of all rounds.
struct Tally {
  uint64_t commands = 0;
  uint64_t failedCommands = 0;
  uint64_t userEvents = 0;
  uint64_t callbacks = 0;
  uint64_t builds = 0;
};

class Ledger {
 public:
  using Callback = std::function<void(cl_int status)>;

  Step& addStep(const char* name, uint64_t queue);
  void countBuild() { ++builds_; }

  // Each of these must be called exactly once.
  void callOnStatus(cl_event event, cl_int status, Callback callback);
  void callOnDestruction(cl_mem memory, Callback callback);

  // Waits for the events that are still held, and releases them.
  void collectEvents();
  void awaitCallbacks() const;
  static void judge(const std::vector<const Ledger*>& ledgers, Tally& tally);

 private:
  struct Promise {
    void keep(cl_int status);

    Callback callback;
    std::atomic<unsigned> calls = 0;
    std::atomic<bool> hasReturned = false;
  };

  Promise& addPromise(Callback callback);

  std::deque<Step> steps_;
  std::deque<Promise> promises_;
  uint64_t builds_ = 0;
};

cl_int statusOf(cl_event event);

}  // namespace weft::test
