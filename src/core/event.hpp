// A node of the command graph: one command or user event, what it waits for, and who waits for it.
#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list.hpp>
#include <memory>

#include "core/attachments.hpp"
#include "core/callbacks.hpp"
#include "core/command.hpp"
#include "core/context.hpp"
#include "core/recycled.hpp"
#include "support/sync.hpp"

namespace weft {

class Event;
class Queue;

using ReadyHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct ReadyTag>>;
using FrontierHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct FrontierTag>>;
using EventList = boost::intrusive::list<Event, boost::intrusive::base_hook<ReadyHook>>;

// Nanoseconds on the steady clock.
cl_ulong timestamp();

// The graph owns a reference to a command's event from when it is queued until it ends.
class Event final : public Object,
                    public _cl_event,
                    public Recycled,
                    public Attachments,
                    public ReadyHook,
                    public FrontierHook {
 public:
  // Timestamps. A command is submitted as it is queued.
  struct Times {
    cl_ulong queued = 0;
    cl_ulong started = 0;
    cl_ulong ended = 0;
  };

  // A user event.
  explicit Event(Context& context);
  // The application has no reference to this one until it is retained. Without a command, it only keeps an order.
  Event(Queue& queue, cl_command_type type, std::unique_ptr<Command> command);
  ~Event() override;

  Context& context() const;
  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  bool isDone() const { return status() <= CL_COMPLETE; }
  bool isProfiled() const { return profiled_; }
  const Times& times() const { return times_; }

  void addCallback(cl_int status, EventCallback::Function function, void* userData);
  // Returns the final status.
  cl_int wait();
  // The application has learnt that the event has ended.
  void noteSeen() const noexcept;
  // Ends a user event. Returns false if that was done before.
  bool setUserStatus(cl_int status);

  // For the executor. `end` appends the commands that may now run, and may destroy this event.
  Command& begin() noexcept;
  void end(cl_int status, EventList& ready) noexcept;
  // Only between becoming ready and ending.
  const Command& command() const { return *command_; }
  // Whether its queue orders it after every command that was queued before.
  bool followsAllEarlier() const { return followsAllEarlier_; }
  // True only if this event cannot end before the other.
  bool isKnownToFollow(const Event& other) const;

 private:
  friend class Queue;

  // Owned by the event that waits, and linked into the list of the one it waits for.
  struct Edge {
    Event* waiter;
    Edge* next;
  };

  // For the queue: reserve, add each prerequisite, then launch.
  void reservePrerequisites(size_t count) { edges_.reserve(count); }
  void waitFor(Event& prerequisite, bool inheritsFailure) noexcept;
  void launch() noexcept;

  void postDueCallbacks() noexcept;
  void advance(cl_int status) noexcept;
  void settle(cl_int status, EventList& unblocked) noexcept;
  void spreadFailure() noexcept;
  static void sortOut(EventList& unblocked, EventList& ready) noexcept;
  static void dispatch(EventList& unblocked) noexcept;

  const Ref<Queue> queue_;
  const Ref<Context> userContext_;
  std::unique_ptr<Command> command_;
  const cl_command_type type_;
  std::atomic<cl_int> status_{CL_SUBMITTED};
  std::atomic<uint32_t> blockers_{1};  // prerequisites that have not ended, and one until launch or setUserStatus
  std::atomic<bool> mustFail_{false};  // it, or something that it waits for, has failed
  const bool profiled_ = false;

  // Written under the queue's lock.
  bool followsAllEarlier_ = false;
  std::atomic<bool> knownToQueue_{false};
  uint64_t position_ = 0;

  SpinLock lock_;  // for the members from here to callbacks_, and for changes of status
  bool hasSleepers_ = false;
  Edge* waiters_ = nullptr;
  CallbackList callbacks_;

  CallbackCount callbacksOwed_;
  boost::container::small_vector<Edge, 1> edges_;
  Times times_;
};

}  // namespace weft
