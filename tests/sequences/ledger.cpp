#include "sequences/ledger.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace weft::test {
namespace {

using Steps = std::vector<const Step*>;

[[noreturn]] void blame(const Step& step, const char* fault) {
  giveUp(std::string(step.name) + " at tick " + std::to_string(step.began) + ", with status " +
         std::to_string(step.status) + ", " + fault);
}

// A queue's order hands a failure only to the commands that are in the queue at that moment.
bool mayFailByQueueOrder(const Step& step, const Steps& failed) {
  const auto mayComeEarlier = [&](const Step* other) {
    return other != &step && other->queue == step.queue && other->began < step.returned;
  };
  const auto wasOpenUserEvent = [&](const Step* other) {
    return other->queue == Step::kNoQueue && other->began < step.returned && step.began < other->returned;
  };
  return std::ranges::any_of(failed, mayComeEarlier) && std::ranges::any_of(failed, wasOpenUserEvent);
}

void judgeStatus(const Step& command, const Steps& failed) {
  const bool mustFail = std::ranges::any_of(command.waitList, &Step::hasFailed);
  if (!command.hasFailed()) {
    if (mustFail) blame(command, "ran although an event of its wait list failed");
  } else if (command.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    blame(command, "failed by itself");
  } else if (!mustFail && !mayFailByQueueOrder(command, failed)) {
    blame(command, "failed although nothing that it waited for did");
  }
}

void requireOrderedTimes(cl_event event) {
  cl_ulong previous = 0;
  for (cl_uint moment = CL_PROFILING_COMMAND_QUEUED; moment <= CL_PROFILING_COMMAND_END; ++moment) {
    cl_ulong time = 0;
    if (clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr) != CL_SUCCESS) return;
    require(std::exchange(previous, time) <= time, "a command's times are in order");
  }
}

}  // namespace

uint64_t tick() {
  static std::atomic<uint64_t> now = 1;
  return now.fetch_add(1, std::memory_order_relaxed);
}

cl_int statusOf(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

void Step::observe(cl_int seen) {
  if (seen > CL_COMPLETE) return;
  if (const cl_int known = status.exchange(seen); known <= CL_COMPLETE && known != seen)
    blame(*this, "had ended with another status before");
}

Step& Ledger::addStep(const char* name, uint64_t queue) {
  Step& step = steps_.emplace_back();
  step.name = name;
  step.queue = queue;
  step.began = tick();
  return step;
}

void Ledger::Promise::keep(cl_int status) {
  require(++calls == 1, "a callback is called only once");
  std::exchange(callback, nullptr)(status);
  hasReturned = true;
}

Ledger::Promise& Ledger::addPromise(Callback callback) {
  Promise& promise = promises_.emplace_back();
  promise.callback = std::move(callback);
  return promise;
}

void Ledger::callOnStatus(cl_event event, cl_int status, Callback callback) {
  const auto call = [](cl_event own, cl_int told, void* promise) {
    require(statusOf(own) <= told, "an event has reached the status that its callback is told");
    static_cast<Promise*>(promise)->keep(told);
  };
  succeed(clSetEventCallback(event, status, call, &addPromise([status, callback = std::move(callback)](cl_int told) {
                               require(told == status || told < 0, "a callback is told its own status or an error");
                               callback(told);
                             })));
}

void Ledger::callOnDestruction(cl_mem memory, Callback callback) {
  const auto call = [](cl_mem, void* promise) { static_cast<Promise*>(promise)->keep(CL_COMPLETE); };
  succeed(clSetMemObjectDestructorCallback(memory, call, &addPromise(std::move(callback))));
}

void Ledger::collectEvents() {
  for (Step& step : steps_) {
    const Held<cl_event> held = std::move(step.event);
    cl_event event = held.get();
    if (!event) continue;
    const cl_int waited = clWaitForEvents(1, &event);
    step.observe(statusOf(event));
    if (waited != (step.hasFailed() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS))
      blame(step, "gave another result to a wait");
    requireOrderedTimes(event);
  }
}

// One that never comes, as for a memory object that leaks, is left to the round's time limit.
void Ledger::awaitCallbacks() const {
  for (const Promise& promise : promises_)
    while (!promise.hasReturned) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Ledger::judge(const std::vector<const Ledger*>& ledgers, Tally& tally) {
  Steps steps;
  Steps failed;
  for (const Ledger* ledger : ledgers) {
    for (const Step& step : ledger->steps_) {
      steps.push_back(&step);
      if (step.hasFailed()) failed.push_back(&step);
    }
    tally.callbacks += ledger->promises_.size();
    tally.builds += ledger->builds_;
  }
  // A command begins under the locks of its cells, so this is each cell's order too.
  std::ranges::sort(steps, {}, &Step::began);
  for (const Step* step : steps) {
    if (!step->hasEnded()) blame(*step, "never ended");
    if (step->queue == Step::kNoQueue) {
      ++tally.userEvents;
      continue;
    }
    judgeStatus(*step, failed);
    ++tally.commands;
    if (step->hasFailed())
      ++tally.failedCommands;
    else if (step->replay && !step->replay())
      blame(*step, "saw wrong data");
  }
}

}  // namespace weft::test
