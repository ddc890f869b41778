#include "core/queue.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "core/executor.hpp"
#include "core/observer.hpp"

namespace weft {
namespace {

// Few enough to be queued before a worker takes the first.
constexpr uint64_t kBriefBatch = 16;

}  // namespace

Queue::Queue(Context& context, Device& device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> propertyList)
    : context_(&context), device_(&device), properties_(properties), propertyList_(std::move(propertyList)) {
  executor();  // made now, as later callers cannot fail
  notify(&Observer::queueCreated, *this);
}

void Queue::setProperties(cl_command_queue_properties properties) {
  if ((properties ^ this->properties()) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) finish();
  properties_ = properties;
}

Ref<Event> Queue::enqueue(cl_command_type type, std::unique_ptr<Command> command, std::span<const cl_event> waitList) {
  requireOwnProcess();
  for (const cl_event handle : waitList)
    if (const auto& awaited = static_cast<Event&>(*handle); awaited.queue() && !awaited.isDone())
      awaited.queue()->requireOwnProcess();
  if (command) executor().open();
  Ref<Event> event = makeRef<Event>(*this, type, std::move(command));
  const uint64_t briefBacklog = order(*event, waitList);
  intrusive_ptr_add_ref(event.get());
  event->launch();
  // A worker that followed close behind would fight this thread for every cache line, and both would take several times
  // as long as this one alone. If the backlog cannot be cleared, tries grow ever rarer.
  if (briefBacklog >= kBriefBatch && std::has_single_bit(briefBacklog))
    executor().assist({*event, /*briefCommandsOnly=*/true});
  return event;
}

uint64_t Queue::order(Event& event, std::span<const cl_event> waitList) {
  const bool inOrder = !(properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const bool isBarrier = event.type() == CL_COMMAND_BARRIER;
  event.followsAllEarlier_ = inOrder || (waitList.empty() && (isBarrier || event.type() == CL_COMMAND_MARKER));
  notify(&Observer::commandQueued, event, waitList);
  const bool isBrief = inOrder && waitList.empty() && event.command_ && event.command_->isBrief();

  const std::lock_guard lock(lock_);
  event.reservePrerequisites(waitList.size() + (event.followsAllEarlier_ ? frontier_.size() : 1));
  event.position_ = queued_++;
  if (frontier_.empty()) briefBacklog_ = 0;
  briefBacklog_ = isBrief ? briefBacklog_ + 1 : 0;

  for (const cl_event handle : waitList) event.waitFor(static_cast<Event&>(*handle), true);
  if (event.followsAllEarlier_) {
    frontier_.clear_and_dispose([&](Event* earlier) {
      event.waitFor(*earlier, false);
      releaseIfUnnamed(*earlier);
    });
  } else if (barrier_) {
    event.waitFor(*barrier_, false);
  }
  event.knownToQueue_.store(true, std::memory_order_relaxed);
  frontier_.push_back(event);
  if (Event* replaced = isBarrier ? std::exchange(barrier_, &event) : nullptr) releaseIfUnnamed(*replaced);
  return briefBacklog_;
}

void Queue::adoptAfterFork() {
  const std::lock_guard lock(lock_);
  if (generation_ != forkGeneration() && !std::ranges::all_of(frontier_, &Event::isDone))
    fail(CL_OUT_OF_RESOURCES,
         "this process was forked while the queue had commands; call clFinish before fork, or make a new queue");
  generation_ = forkGeneration();
}

// Once the queue no longer refers to the event, that can end without the queue's lock. It may be freed straight away.
void Queue::releaseIfUnnamed(Event& event) noexcept {
  if (&event != barrier_ && !event.FrontierHook::is_linked())
    event.knownToQueue_.store(false, std::memory_order_release);
}

void Queue::forget(Event& event) noexcept {
  const std::lock_guard lock(lock_);
  if (event.FrontierHook::is_linked()) frontier_.erase(frontier_.iterator_to(event));
  if (barrier_ == &event) barrier_ = nullptr;
}

void Queue::finish() {
  boost::container::small_vector<Ref<Event>, 4> awaited;
  {
    const std::lock_guard lock(lock_);
    for (Event& event : frontier_) awaited.emplace_back(&event);
  }
  for (const Ref<Event>& event : awaited) event->wait();
  notify(&Observer::queueFinished, *this);
  callbacksOwed_.linger();
}

void Queue::requireNoFailure() {
  if (failure_.load(std::memory_order_relaxed) == CL_SUCCESS) return;
  if (const cl_int status = failure_.exchange(CL_SUCCESS); status != CL_SUCCESS)
    fail(status == CL_OUT_OF_HOST_MEMORY ? status : CL_OUT_OF_RESOURCES, "a command in this queue failed with ",
         errorName(status), "; WEFT_LOG=errors or the context's callback gives the reason");
}

}  // namespace weft
