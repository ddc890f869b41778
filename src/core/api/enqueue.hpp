// What every clEnqueue* does before and after its own checks.
#pragma once

#include <memory>
#include <span>

#include "core/api/api_call.hpp"
#include "core/command.hpp"
#include "core/transfer.hpp"

namespace weft {

class Queue;
}  // namespace weft

namespace weft::api {

class Enqueue {
 public:
  // Checks the queue and the wait list, and has failures reported to the queue's context.
  Enqueue(Call& call, cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut);

  Context& context() const { return context_; }
  Device& device() const;

  // checked<T>, and CL_INVALID_CONTEXT unless the object's `context()` is the queue's.
  template <class T>
  T& use(typename T::Handle handle) const {
    T& object = checked<T>(handle);
    if (&object.context() != &context_)
      fail(CL_INVALID_CONTEXT, "the ", T::kName, " and the command queue belong to different contexts");
    return object;
  }

  // Queues the command, which may be null if there is only an order to keep, and hands out the event. A blocking call
  // then waits, and fails if the command did.
  void submit(cl_command_type type, std::unique_ptr<Command> command, cl_bool blocking = CL_FALSE) const;
  // The same for a map command. Records the region's first byte as a mapping of its owner, and returns it.
  void* submitMap(cl_command_type type, const Strided& region, const Size3& extent, cl_map_flags flags,
                  cl_bool blocking) const;

 private:
  Queue& queue_;
  Context& context_;
  std::span<const cl_event> waitList_;
  cl_event* eventOut_;
};

// These commands move nothing. They keep the memory alive, and tools watch them.
std::unique_ptr<Command> makeMap(const Strided& region, const Size3& extent, cl_map_flags flags);
std::unique_ptr<Command> makeUnmap(Memory& memory, const void* pointer);

}  // namespace weft::api
