#include "core/event.hpp"

#include <mutex>

#include "core/executor.hpp"
#include "core/observer.hpp"
#include "core/queue.hpp"

namespace weft {

cl_ulong timestamp() { return Duration(Clock::now().time_since_epoch()).count(); }

Event::Event(Context& context) : userContext_(&context), type_(CL_COMMAND_USER) {
  notify(&Observer::userEventCreated, *this);
}

Event::Event(Queue& queue, cl_command_type type, std::unique_ptr<Command> command)
    : queue_(&queue),
      command_(std::move(command)),
      type_(type),
      profiled_(queue.properties() & CL_QUEUE_PROFILING_ENABLE) {
  userRefs.store(0, std::memory_order_relaxed);
  if (profiled_) times_.queued = timestamp();
}

Event::~Event() = default;

Context& Event::context() const { return queue_ ? queue_->context() : *userContext_; }

void Event::addCallback(cl_int status, EventCallback::Function function, void* userData) {
  openCallbackThread();
  CallbackList added{
      {function, userData, handle(), status, {&callbacksOwed_, queue_ ? &queue_->callbacksOwed_ : nullptr}}};
  for (CallbackCount* count : added.front().counts)
    if (count) count->add();
  {
    const std::lock_guard lock(lock_);
    callbacks_.splice(callbacks_.end(), added);
    postDueCallbacks();
  }
  if (isDone()) callbacksOwed_.linger();
}

cl_int Event::wait() {
  if (queue_ && !isDone()) {
    queue_->requireOwnProcess();
    queue_->executor().assist({*this});
  }
  if (!isDone()) {
    {
      const std::lock_guard lock(lock_);
      if (!isDone()) hasSleepers_ = true;  // once it is done, `settle` reads this without the lock
    }
    for (cl_int seen = status(); seen > CL_COMPLETE; seen = status()) sleepWhile(status_, seen);
  }
  noteSeen();
  callbacksOwed_.linger();
  return status();
}

void Event::noteSeen() const noexcept { notify(&Observer::eventSeen, *this); }

bool Event::setUserStatus(cl_int status) {
  if (blockers_.exchange(0) == 0) return false;
  const Ref<Event> self(this);  // a callback may release the application's reference
  EventList unblocked;
  settle(status, unblocked);
  dispatch(unblocked);
  callbacksOwed_.linger();
  return true;
}

Command& Event::begin() noexcept {
  if (profiled_) times_.started = timestamp();
  advance(CL_RUNNING);
  return *command_;
}

void Event::end(cl_int status, EventList& ready) noexcept {
  if (status < 0) queue_->noteFailure(status);
  EventList unblocked;
  settle(status, unblocked);
  sortOut(unblocked, ready);
}

bool Event::isKnownToFollow(const Event& other) const {
  return this == &other || (followsAllEarlier_ && queue_ == other.queue_ && position_ > other.position_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): reservePrerequisites has made room for the edge.
void Event::waitFor(Event& prerequisite, bool inheritsFailure) noexcept {
  const std::lock_guard lock(prerequisite.lock_);
  if (inheritsFailure && prerequisite.mustFail_) mustFail_ = true;
  if (prerequisite.isDone()) return;
  blockers_.fetch_add(1, std::memory_order_relaxed);
  prerequisite.waiters_ = &edges_.emplace_back(Edge{this, prerequisite.waiters_});
}

void Event::launch() noexcept {
  if (blockers_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  EventList unblocked;
  unblocked.push_back(*this);
  dispatch(unblocked);
}

void Event::postDueCallbacks() noexcept {
  const cl_int current = status();
  for (auto next = callbacks_.begin(); next != callbacks_.end();) {
    const auto callback = next++;
    if (callback->status < current) continue;
    if (current < 0) callback->status = current;
    if (callback->status <= CL_COMPLETE) noteSeen();
    callback->owner = this;
    postCallback(callbacks_, callback);
  }
}

void Event::advance(cl_int status) noexcept {
  const std::lock_guard lock(lock_);
  status_.store(status, std::memory_order_release);
  if (!callbacks_.empty()) postDueCallbacks();
}

// The command is destroyed first, so that memory which only it kept alive is free by the time a wait returns.
void Event::settle(cl_int status, EventList& unblocked) noexcept {
  if (profiled_) times_.ended = timestamp();
  notify(&Observer::eventEnding, *this, command_.get());
  if (command_) {
    // This may be a host thread that waits while it holds a lock, which a destructor callback needs.
    const Deferral deferral(*this, {&callbacksOwed_, &queue_->callbacksOwed_});
    command_.reset();
  }
  if (status < 0) spreadFailure();
  advance(status);

  // Nobody adds to these once the event is done. Edges are linked newest first.
  if (hasSleepers_) wakeSleepers(status_);
  auto place = unblocked.end();
  for (const Edge* edge = waiters_; edge;) {
    Event& waiter = *std::exchange(edge, edge->next)->waiter;
    if (waiter.blockers_.fetch_sub(1, std::memory_order_acq_rel) == 1) place = unblocked.insert(place, waiter);
  }
  if (!queue_) return;
  if (knownToQueue_.load(std::memory_order_acquire)) queue_->forget(*this);
  intrusive_ptr_release(this);
}

// Marks all that waits for this event now, however indirectly. Commands queued later are safe unless their wait list
// names a marked event, so a queue stays usable after a failure. None of the marked events can be in another list, as
// each is blocked until this one has ended.
void Event::spreadFailure() noexcept {
  if (mustFail_.exchange(true)) return;
  EventList marked;
  for (marked.push_back(*this); !marked.empty(); marked.pop_front()) {
    Event& event = marked.front();
    const std::lock_guard lock(event.lock_);
    for (const Edge* edge = event.waiters_; edge; edge = edge->next)
      if (!edge->waiter->mustFail_.exchange(true)) marked.push_back(*edge->waiter);
  }
}

// Ends the events that have nothing to run, and moves the rest to `ready`. It does not recurse, as chains may be long.
void Event::sortOut(EventList& unblocked, EventList& ready) noexcept {
  while (!unblocked.empty()) {
    Event& event = unblocked.front();
    unblocked.pop_front();
    if (event.mustFail_) {
      event.settle(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, unblocked);
    } else if (event.command_) {
      ready.push_back(event);
    } else {
      if (event.profiled_) event.times_.started = timestamp();
      event.settle(CL_COMPLETE, unblocked);
    }
  }
}

void Event::dispatch(EventList& unblocked) noexcept {
  EventList ready;
  sortOut(unblocked, ready);
  if (!ready.empty()) ready.front().queue_->executor().submit(ready);
}

}  // namespace weft
