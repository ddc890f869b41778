#include "sequences/actor.hpp"

#include <algorithm>

namespace weft::test {

void Actor::setStage() {
  for (Slot<Queue>& slot : stage_.queues) slot.set(makeQueue(oneIn(2)));
  for (Cell& cell : stage_.cells) fillCell(cell);
  const Program program = makeProgram();
  for (Slot<Program>& slot : stage_.programs) slot.set(program);
}

void Actor::act() {
  struct Choice {
    size_t weight;
    void (Actor::*alone)();
    void (Actor::*onCell)(Cell&) = nullptr;
  };
  // Builds and first launches cost a thousand times as much as the rest.
  static constexpr Choice kChoices[] = {
      {200, nullptr, &Actor::read},       {80, nullptr, &Actor::write},   {60, nullptr, &Actor::fill},
      {120, nullptr, &Actor::copy},       {60, nullptr, &Actor::map},     {20, nullptr, &Actor::migrate},
      {80, nullptr, &Actor::runNative},   {200, nullptr, &Actor::launch}, {40, nullptr, &Actor::launchOnImages},
      {40, nullptr, &Actor::replaceCell}, {80, &Actor::enqueueFence},     {60, &Actor::enqueueBehindGate},
      {60, &Actor::awaitRecent},          {30, &Actor::replaceQueue},     {10, &Actor::launchBurst},
      {3, &Actor::contestProgram},        {1, &Actor::replaceProgram}};
  size_t total = 0;
  for (const Choice& choice : kChoices) total += choice.weight;
  const Choice* choice = kChoices;
  for (size_t draw = below(total); draw >= choice->weight; ++choice) draw -= choice->weight;
  if (choice->alone)
    (this->*choice->alone)();
  else
    withCell(choice->onCell);
}

void Actor::clearStage() {
  mayWait_ = false;
  std::vector<std::function<void()>> releases{[&] { stage_.context = nullptr; }, [&] { stage_.contested.set({}); }};
  const auto releaseEach = [&](auto& slots) {
    for (auto& slot : slots) releases.emplace_back([&slot] { slot.set({}); });
  };
  releaseEach(stage_.queues);
  releaseEach(stage_.programs);
  releaseEach(stage_.recent);
  for (Cell& cell : stage_.cells) {
    readWindow(windowOn(cell, kSide));
    releases.emplace_back([&cell] { cell.memory = nullptr; });
    releases.emplace_back([&cell] { cell.last = {}; });
  }
  std::ranges::shuffle(releases, random_);
  for (const auto& release : releases) release();
}

Mark Actor::submit(const Command& command) {
  const Queue queue = anyOf(stage_.queues).get();
  std::vector<Mark> awaited;
  for (Cell* cell : command.cells)
    if (std::optional<Mark> mark = orderAfter(*cell, queue)) awaited.push_back(std::move(*mark));
  while (oneIn(4))
    if (Mark other = anyOf(stage_.recent).get(); other.step && (!other.step->hasFailed() || oneIn(8)))
      awaited.push_back(std::move(other));
  return submit(command, queue, std::move(awaited));
}

Mark Actor::submit(const Command& command, const Queue& queue, std::vector<Mark> awaited) {
  Step& step = ledger_.addStep(command.name, queue.id);
  step.replay = command.replay;
  std::vector<cl_event> waitList;
  for (const Mark& mark : awaited) {
    waitList.push_back(mark.event.get());
    step.waitList.push_back(mark.step);
  }
  cl_event event = nullptr;
  const cl_int status = command.enqueue({queue.handle.get(), command.blocking, static_cast<cl_uint>(waitList.size()),
                                         waitList.empty() ? nullptr : waitList.data(), &event});
  step.returned = tick();
  awaited.clear();
  if (command.blocking)
    step.observe(status);
  else
    succeed(status, command.name);

  Mark mark;
  if (status == CL_SUCCESS) {
    mark = {&step, {event, /*add_ref=*/false}, queue};
    watch(mark);
    anyOf(stage_.recent).set(mark);
  }
  for (Cell* cell : command.cells) cell->last = mark;
  return mark;
}

// Has the queue's next command follow the cell's last one, in any of the ways that there are. The result, if there is
// one, must go into that command's wait list.
std::optional<Mark> Actor::orderAfter(Cell& cell, const Queue& queue) {
  const Mark& last = cell.last;
  if (!last.step) return std::nullopt;
  // Asking hurries the command, so it is rare. Without asking, a cell would never recover from a failure.
  if (oneIn(4)) last.step->observe(statusOf(last.event.get()));
  if (last.step->hasFailed() || (last.step->hasEnded() && oneIn(2))) return std::nullopt;

  const bool sameQueue = last.queue.id == queue.id;
  if (sameQueue && queue.inOrder && !oneIn(4)) return std::nullopt;
  const auto marker = [](const Call& call) {
    return clEnqueueMarkerWithWaitList(call.queue, call.waitCount, call.waitList, call.event);
  };
  const auto barrier = [](const Call& call) {
    return clEnqueueBarrierWithWaitList(call.queue, call.waitCount, call.waitList, call.event);
  };
  switch (below(8)) {
    case 0: return submit({"a marker", {}, marker}, last.queue, {});
    case 1: submit({"a barrier", {}, barrier}, queue, sameQueue ? std::vector<Mark>() : std::vector{last}); return {};
    default: return last;
  }
}

// Sees to it that the step's final status becomes known.
void Actor::watch(const Mark& mark) {
  Step& step = *mark.step;
  if (oneIn(3))
    ledger_.callOnStatus(mark.event.get(), CL_COMPLETE, [&step](cl_int status) { step.observe(status); });
  else
    step.event = mark.event;

  // The callback owns a reference, which may be the last.
  constexpr cl_int kStatuses[] = {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE};
  if (oneIn(8))
    ledger_.callOnStatus(mark.event.get(), anyOf(kStatuses), [&stage = stage_, mark](cl_int status) {
      mark.step->observe(status);
      stage.actInCallback();
    });
}

Queue Actor::makeQueue(bool inOrder) {
  const cl_command_queue_properties properties =
      (inOrder ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) | (oneIn(2) ? CL_QUEUE_PROFILING_ENABLE : 0);
  return {create(clCreateCommandQueue, stage_.context.get(), stage_.device, properties), tick(), inOrder};
}

void Actor::replaceQueue() { anyOf(stage_.queues).set(makeQueue(oneIn(2))); }

void Actor::enqueueFence() {
  const auto enqueue = oneIn(2) ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList;
  submit({"a marker or barrier", {}, [&](const Call& call) {
            return enqueue(call.queue, call.waitCount, call.waitList, call.event);
          }});
}

// The gate is opened by a thread that never waits, or by a callback of an older event, so no wait is endless.
void Actor::enqueueBehindGate() {
  const Mark older = anyOf(stage_.recent).get();
  Step& step = ledger_.addStep("a user event", Step::kNoQueue);
  using enum Gate::Fate;
  constexpr Gate::Fate kFates[] = {Complete, Complete, Complete, Complete, Fail, Abandon};
  Gate gate{&step, create(clCreateUserEvent, stage_.context.get()), anyOf(kFates)};
  ledger_.callOnStatus(gate.event.get(), CL_COMPLETE, [&step](cl_int status) { step.observe(status); });

  const auto enqueue = oneIn(2) ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList;
  const Command held{"a marker or barrier behind a user event", {}, [&](const Call& call) {
                       return enqueue(call.queue, call.waitCount, call.waitList, call.event);
                     }};
  do {
    submit(held, anyOf(stage_.queues).get(), {{&step, gate.event}});
  } while (oneIn(3));

  if (older.step && oneIn(3))
    ledger_.callOnStatus(older.event.get(), CL_COMPLETE,
                         [gate = std::make_shared<Gate>(std::move(gate))](cl_int) { gate->open(); });
  else
    stage_.leaveToGatekeeper(std::move(gate));
}

void Actor::awaitRecent() {
  const std::array marks{anyOf(stage_.recent).get(), anyOf(stage_.recent).get()};
  if (!marks[0].step || !marks[1].step) return;
  const cl_event events[] = {marks[0].event.get(), marks[1].event.get()};
  if (!mayWait_ || oneIn(4)) {
    succeed(clFlush(marks[0].queue.handle.get()));
  } else if (oneIn(2)) {
    succeed(clFinish(marks[0].queue.handle.get()));
    require(statusOf(events[0]) <= CL_COMPLETE, "clFinish waits for each earlier command");
  } else {
    const cl_int status = clWaitForEvents(2, events);
    const auto [worse, better] = std::minmax({statusOf(events[0]), statusOf(events[1])});
    require(better <= CL_COMPLETE, "clWaitForEvents waits for each event");
    require(status == (worse < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS),
            "clWaitForEvents fails just if an event did");
  }
  for (const Mark& mark : marks) mark.step->observe(statusOf(mark.event.get()));
}

}  // namespace weft::test
