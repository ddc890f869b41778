// Queues, events, and the threads that run commands.
#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <random>
#include <utility>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

class Graph : public ApiTest {
 protected:
  static Owned<cl_event> enqueueSync(decltype(&clEnqueueMarkerWithWaitList) enqueue, cl_command_queue queue,
                                     const Events& after = {}) {
    cl_event event = nullptr;
    check(enqueue(queue, after.size(), after.empty() ? nullptr : after.data(), &event));
    return Owned<cl_event>(event);
  }

  static void complete(const Owned<cl_event>& event) { check(clSetUserEventStatus(event.get(), CL_COMPLETE)); }

  using Listener = std::function<void(cl_int status)>;
  static void listen(const Owned<cl_event>& event, cl_int status, Listener listener) {
    const auto call = [](cl_event, cl_int told, void* data) {
      (*std::unique_ptr<Listener>(static_cast<Listener*>(data)))(told);
    };
    check(clSetEventCallback(event.get(), status, call, new Listener(std::move(listener))));
  }
};

TEST_F(Graph, CommandsRunWithNoFlushOrWait) {
  std::atomic<int> runs = 0;
  // The pauses find the workers spinning, napping and asleep.
  for (const int pauseMicroseconds : {0, 0, 500, 20000}) {
    std::this_thread::sleep_for(std::chrono::microseconds(pauseMicroseconds));
    const int before = runs;
    enqueueTask(queue(), [&] { ++runs; });
    ASSERT_TRUE(eventually([&] { return runs > before; }));
  }
}

TEST_F(Graph, OutOfOrderCommandsOverlapUpToTheThreadCount) {
  const auto anyOrder = newQueue(kOutOfOrder);
  const int threads = info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS);
  std::mutex mutex;
  int running = 0;
  std::atomic<int> most = 0;
  for (int i = 0; i < 4 * threads; ++i)
    enqueueTask(anyOrder.get(), [&] {
      {
        const std::lock_guard lock(mutex);
        most = std::max<int>(most, ++running);
      }
      eventually([&] { return most >= threads; });
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      const std::lock_guard lock(mutex);
      --running;
    });
  check(clFinish(anyOrder.get()));
  EXPECT_EQ(most, threads);
}

TEST_F(Graph, AWaitingThreadIsNotCaughtInUnrelatedWork) {
  const auto other = newQueue(0);
  std::atomic<bool> released = false;
  const auto blocked = enqueueTask(other.get(), [&] { EXPECT_TRUE(eventually([&] { return released.load(); })); });
  EXPECT_EQ(waitFor(enqueueTask(queue(), [] {})), CL_SUCCESS);
  released = true;
  EXPECT_EQ(waitFor(blocked), CL_SUCCESS);
}

TEST_F(Graph, BarriersHoldLaterCommandsAndMarkersDoNot) {
  const auto anyOrder = newQueue(kOutOfOrder);
  const auto gate = userEvent();
  const auto gated = enqueueTask(anyOrder.get(), [] {}, {gate.get()});
  const auto marker = enqueueSync(clEnqueueMarkerWithWaitList, anyOrder.get());
  const auto free = enqueueTask(anyOrder.get(), [] {});
  EXPECT_EQ(waitFor(free), CL_SUCCESS);
  EXPECT_EQ(waitFor(enqueueSync(clEnqueueBarrierWithWaitList, anyOrder.get(), {free.get()})), CL_SUCCESS);
  check(clEnqueueBarrier(anyOrder.get()));
  const auto held = enqueueTask(anyOrder.get(), [&] { EXPECT_EQ(statusOf(gated), CL_COMPLETE); });
  check(clFlush(anyOrder.get()));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(statusOf(marker), CL_SUBMITTED);
  EXPECT_EQ(statusOf(held), CL_SUBMITTED);
  complete(gate);
  EXPECT_EQ(waitFor(held), CL_SUCCESS);
  EXPECT_EQ(statusOf(marker), CL_COMPLETE);
}

TEST_F(Graph, RandomGraphsRunEachCommandOnceAndAfterItsPrerequisites) {
  constexpr size_t kCommands = 3000;
  std::mt19937 random(2);
  const std::array queues{newQueue(0), newQueue(0), newQueue(kOutOfOrder), newQueue(kOutOfOrder)};
  std::array<std::vector<size_t>, 4> queued, barredBy;
  std::vector<std::atomic<int>> runs(kCommands);
  std::vector<Owned<cl_event>> events;
  for (size_t id = 0; id < kCommands; ++id) {
    const size_t q = random() % queues.size();
    if (q < 2 || random() % 16 == 0) {
      if (q >= 2) check(clEnqueueBarrier(queues[q].get()));
      if (!queued[q].empty()) barredBy[q] = std::exchange(queued[q], {});
    }
    std::vector<size_t> prerequisites = barredBy[q];
    Events after;
    for (size_t count = id == 0 ? 0 : random() % 3; count > 0; --count) {
      prerequisites.push_back(id - 1 - random() % std::min<size_t>(id, 20));
      after.push_back(events[prerequisites.back()].get());
    }
    const auto run = [&runs, id, prerequisites] {
      for (const size_t earlier : prerequisites) EXPECT_EQ(runs[earlier], 1) << earlier << " before " << id;
      ++runs[id];
    };
    events.push_back(enqueueTask(queues[q].get(), run, after));
    queued[q].push_back(id);
    if (random() % 50 == 0) check(waitFor(events[random() % events.size()]));
  }
  for (const auto& each : queues) check(clFinish(each.get()));
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), kCommands);
}

TEST_F(Graph, HostThreadsMayShareAQueue) {
  constexpr int kThreads = 4, kRounds = 2000;
  int total = 0;
  const auto submit = [&] {
    int* pointer = &total;
    for (int round = 0; round < kRounds; ++round) {
      const auto add = [](void* arguments) { ++**static_cast<int**>(arguments); };
      check(clEnqueueNativeKernel(queue(), add, &pointer, sizeof pointer, 0, nullptr, nullptr, 0, nullptr, nullptr));
      if (round % 7 == 0) check(clFinish(queue()));
    }
  };
  {
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) thread = std::jthread(submit);
  }
  check(clFinish(queue()));
  EXPECT_EQ(total, kThreads * kRounds);
}

TEST_F(Graph, LongChainsCompleteOrFailWithoutRecursion) {
  for (const cl_int outcome : {CL_COMPLETE, -1}) {
    const auto gate = userEvent();
    enqueueSync(clEnqueueMarkerWithWaitList, queue(), {gate.get()});
    for (int i = 0; i < 200000; ++i) check(clEnqueueBarrier(queue()));
    const auto last = enqueueTask(queue(), [] {});
    check(clSetUserEventStatus(gate.get(), outcome));
    EXPECT_EQ(waitFor(last), outcome == CL_COMPLETE ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
}

TEST_F(Graph, FailureReachesDependentsAndLeavesTheQueueUsable) {
  const auto other = newQueue(kOutOfOrder);
  const auto gate = userEvent();
  const auto never = [] { ADD_FAILURE() << "a command ran after its prerequisite failed"; };
  const auto direct = enqueueTask(queue(), never, {gate.get()});
  const auto behind = enqueueTask(queue(), never);
  const auto elsewhere = enqueueTask(other.get(), never, {behind.get()});
  check(clSetUserEventStatus(gate.get(), -42));

  EXPECT_EQ(statusOf(gate), -42);
  EXPECT_EQ(waitFor(elsewhere), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(statusOf(direct), 0);
  EXPECT_LT(statusOf(enqueueTask(other.get(), never, {direct.get()})), 0);
  int value = 0;
  cl_event failed = gate.get();
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer(&value, 4).get(), CL_TRUE, 0, 4, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(waitFor(enqueueTask(queue(), [] {})), CL_SUCCESS);
}

TEST_F(Graph, FinishReportsACommandThatFailedByItselfOnce) {
  const auto failing = enqueueTask(queue(), [] { throw 1; });
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(statusOf(failing), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
}

TEST_F(Graph, AUserEventReleasedUnsetFailsWhatWaitsForIt) {
  const auto orphan = enqueueTask(queue(), [] {}, {userEvent().get()});
  EXPECT_EQ(waitFor(orphan), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Graph, UserEventsAreSetOnceAndOnlyToAnEnd) {
  const auto event = userEvent();
  EXPECT_EQ(statusOf(event), CL_SUBMITTED);
  EXPECT_EQ(clSetUserEventStatus(event.get(), CL_RUNNING), CL_INVALID_VALUE);
  complete(event);
  EXPECT_EQ(clSetUserEventStatus(event.get(), -1), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(enqueueSync(clEnqueueMarkerWithWaitList, queue()).get(), 0), CL_INVALID_EVENT);
}

TEST_F(Graph, ChecksWaitLists) {
  const Session other;
  const auto foreign = create(clCreateUserEvent, other.context());
  const std::array<cl_event, 2> list{foreign.get(), nullptr};
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &list[0], nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &list[1], nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 0, &list[0], nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueWaitForEvents(queue(), 1, &list[1]), CL_INVALID_EVENT);
}

TEST_F(Graph, CallbacksComeInOrderAndAreToldTheirOwnStatusOrTheError) {
  for (const cl_int outcome : {CL_COMPLETE, -3}) {
    const auto gate = userEvent();
    const auto task = enqueueTask(queue(), [] {}, {gate.get()});
    std::vector<cl_int> told;
    std::atomic<int> calls = 0;
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
      listen(task, status, [&](cl_int given) {
        told.push_back(given);
        ++calls;
      });
    check(clSetUserEventStatus(gate.get(), outcome));
    ASSERT_TRUE(eventually([&] { return calls == 3; }));
    const cl_int error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    EXPECT_EQ(told, outcome < 0 ? (std::vector{CL_SUBMITTED, error, error})
                                : (std::vector{CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}));
  }
}

TEST_F(Graph, CallbacksMayEnqueueAndWait) {
  std::atomic<bool> done = false;
  bool ranInside = false;
  listen(enqueueTask(queue(), [] {}), CL_COMPLETE, [&](cl_int) {
    enqueueTask(queue(), [&] { ranInside = true; });
    EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
    done = true;
  });
  ASSERT_TRUE(eventually([&] { return done.load(); }));
  EXPECT_TRUE(ranInside);
}

TEST_F(Graph, ACallbackMayNeedALockThatTheWaiterHolds) {
  std::mutex mutex;
  std::atomic<bool> called = false;
  {
    const std::lock_guard lock(mutex);
    listen(enqueueTask(queue(), [] {}), CL_COMPLETE, [&](cl_int) {
      mutex.lock();
      mutex.unlock();
      called = true;
    });
    check(clFinish(queue()));
    EXPECT_FALSE(called);
  }
  EXPECT_TRUE(eventually([&] { return called.load(); }));
}

TEST_F(Graph, WaitsGoOnWhileCallbacksSpinOnTheWaiter) {
  std::atomic<int> released = 0;
  std::atomic<int> calls = 0;
  for (int round = 0; round < 200; ++round) {
    const auto gate = userEvent();
    const auto task = enqueueTask(queue(), [] {}, {gate.get()});
    listen(task, CL_COMPLETE, [&, round](cl_int) {
      while (released == round) std::this_thread::yield();
      ++calls;
    });
    complete(gate);
    check(waitFor(task));
    EXPECT_EQ(calls, round);
    ++released;
    ASSERT_TRUE(eventually([&] { return calls > round; }));
  }
}

TEST_F(Graph, ProfilingTimesAreOrderedAndOnlyForFinishedCommands) {
  const auto timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  const auto gate = userEvent();
  const auto first = enqueueTask(timed.get(), [] {}, {gate.get()});
  const auto second = enqueueSync(clEnqueueMarkerWithWaitList, timed.get());
  const auto untimed = enqueueTask(queue(), [] {});
  check(waitFor(untimed));
  for (cl_event event : {first.get(), gate.get(), untimed.get()})
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  complete(gate);
  check(waitFor(second));

  const auto time = [](const Owned<cl_event>& event, cl_uint moment) {
    return info<cl_ulong>(clGetEventProfilingInfo, event.get(), moment);
  };
  const std::array times{time(first, CL_PROFILING_COMMAND_QUEUED), time(first, CL_PROFILING_COMMAND_SUBMIT),
                         time(first, CL_PROFILING_COMMAND_START),  time(first, CL_PROFILING_COMMAND_END),
                         time(second, CL_PROFILING_COMMAND_START), time(second, CL_PROFILING_COMMAND_END)};
  EXPECT_GT(times[0], 0u);
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST_F(Graph, AReleasedQueueStillRunsItsCommands) {
  const auto gate = userEvent();
  const auto task = enqueueTask(newQueue(0).get(), [] {}, {gate.get()});
  complete(gate);
  EXPECT_EQ(waitFor(task), CL_SUCCESS);
}

TEST_F(Graph, ABatchOfBriefLaunchesKeepsItsOrderAndNeverWaitsForAnEvent) {
  const auto step = kernel(build("kernel void k(global uint* x, uint i) { *x = *x * 3 + i; }"));
  cl_uint expected = 0, result = 0;
  const auto memory = buffer(&result, sizeof result);
  cl_mem handle = memory.get();
  check(clSetKernelArg(step.get(), 0, sizeof handle, &handle));
  const auto gate = userEvent();
  for (cl_uint i = 0; i < 5000; ++i) {
    if (i % 1000 == 100 && i < 4000) check(clFinish(queue()));
    if (i == 4000) enqueueSync(clEnqueueBarrierWithWaitList, queue(), {gate.get()});
    check(clSetKernelArg(step.get(), 1, sizeof i, &i));
    check(clEnqueueTask(queue(), step.get(), 0, nullptr, nullptr));
    expected = expected * 3 + i;
  }
  complete(gate);
  check(clEnqueueReadBuffer(queue(), handle, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr));
  EXPECT_EQ(result, expected);
}

TEST_F(Graph, AKernelThatTurnsSlowIsStillRunExactlyOnce) {
  const auto spin = kernel(build(R"(
    kernel void k(global uint* out, int rounds) {
      uint x = 0;
      for (int i = 0; i < rounds; i++) x = x * 3 + 1;
      out[get_global_id(0)] += x;
    })"));
  std::vector<cl_uint> out(4096);
  cl_uint expected = 0;
  for (const int rounds : {1, 1, 1, 20000, 1, 1, 20000, 20000}) {
    run(spin, {{out.size()}}, out, rounds);
    cl_uint x = 0;
    for (int i = 0; i < rounds; ++i) x = x * 3 + 1;
    expected += x;
    ASSERT_EQ(std::ranges::count(out, expected), out.size());
  }
}

}  // namespace
}  // namespace weft::test
