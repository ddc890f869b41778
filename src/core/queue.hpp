#pragma once

#include <atomic>
#include <span>

#include "core/context.hpp"
#include "core/event.hpp"

namespace weft {

inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

// A queue holds no commands: it only adds the edges that its order asks for to the graph.
class Queue final : public Object, public _cl_command_queue, public Attachments {
 public:
  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> propertyList = {});

  Context& context() const { return *context_; }
  Device& device() const { return *device_; }
  Executor& executor() const { return device_->executor(); }
  cl_command_queue_properties properties() const { return properties_.load(std::memory_order_relaxed); }
  void setProperties(cl_command_queue_properties properties);
  // The list that it was made with, if any.
  const std::vector<cl_queue_properties>& propertyList() const { return propertyList_; }

  // The wait list holds live events of this queue's context.
  Ref<Event> enqueue(cl_command_type type, std::unique_ptr<Command> command, std::span<const cl_event> waitList);
  void finish();
  // Fails if this process was forked while the queue had commands, as those will never end here.
  void requireOwnProcess() {
    if (generation_.load(std::memory_order_relaxed) != forkGeneration()) adoptAfterFork();
  }
  // Fails, once, if a command failed while it ran. An application that asks for no events has no other way to learn it.
  void requireNoFailure();

 private:
  friend class Event;

  // Returns briefBacklog_.
  uint64_t order(Event& event, std::span<const cl_event> waitList);
  void adoptAfterFork();
  void releaseIfUnnamed(Event& event) noexcept;
  void forget(Event& event) noexcept;
  void noteFailure(cl_int status) noexcept { failure_ = status; }

  // On another cache line than the reference count and the lock, which two threads may write for every command.
  alignas(kCacheLineBytes) const Ref<Context> context_;
  const Ref<Device> device_;
  std::atomic<uint32_t> generation_ = forkGeneration();  // of the process that runs its commands
  std::atomic<cl_command_queue_properties> properties_;
  std::atomic<cl_int> failure_{CL_SUCCESS};
  CallbackCount callbacksOwed_;
  const std::vector<cl_queue_properties> propertyList_;

  alignas(kCacheLineBytes) SpinLock lock_;  // for all below. An event that is named there calls `forget` as it ends.
  // The unfinished events that no later command of this queue waits for. Every other unfinished event comes before one
  // of them.
  boost::intrusive::list<Event, boost::intrusive::base_hook<FrontierHook>> frontier_;
  Event* barrier_ = nullptr;  // what every new command waits for
  uint64_t queued_ = 0;
  // Brief commands queued in a row, in order and with no wait list, since the queue was last idle.
  uint64_t briefBacklog_ = 0;
};

}  // namespace weft
