#include "core/api/enqueue.hpp"

#include <algorithm>

#include "core/api/checks.hpp"
#include "core/command_names.hpp"
#include "core/memory.hpp"
#include "core/observer.hpp"
#include "core/queue.hpp"

namespace weft::api {

Enqueue::Enqueue(Call& call, cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut)
    : queue_(call.reportTo(checked<Queue>(queue))), context_(queue_.context()), eventOut_(eventOut) {
  if ((waitCount == 0) != (waitList == nullptr))
    fail(CL_INVALID_EVENT_WAIT_LIST, "the wait list is ", waitList, " and its length is ", waitCount,
         "; pass both or neither");
  waitList_ = {waitList, waitCount};
  requireEventsOf(context_, waitList_, CL_INVALID_EVENT_WAIT_LIST);
}

Device& Enqueue::device() const { return queue_.device(); }

void Enqueue::submit(cl_command_type type, std::unique_ptr<Command> command, cl_bool blocking) const {
  if (!blocking && command) notify(&Observer::wrapUnawaited, command, type);
  const Ref<Event> event = queue_.enqueue(type, std::move(command), waitList_);
  if (blocking) {
    const cl_int status = event->wait();
    queue_.requireNoFailure();
    if (status < 0) fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event that the command waited for failed");
  }
  if (!eventOut_) return;
  event->retain();
  *eventOut_ = event->handle();
  noteHandedOver(*event, callThatQueues(type));
}

void* Enqueue::submitMap(cl_command_type type, const Strided& region, const Size3& extent, cl_map_flags flags,
                         cl_bool blocking) const {
  Memory& memory = *region.owner;
  void* pointer = region.data;
  memory.addMapping(pointer);
  try {
    submit(type, makeMap(region, extent, flags), blocking);
  } catch (...) {
    memory.removeMapping(pointer);
    throw;
  }
  return pointer;
}

std::unique_ptr<Command> makeMap(const Strided& region, const Size3& extent, cl_map_flags flags) {
  // There is no telling how much of a mapping the host will write, and a vast one is often used sparsely.
  constexpr size_t kMaxPresumedBytes = 16 << 20;
  if (flags != CL_MAP_READ)
    region.owner->allocation().expectUse(std::min(extent[0] * extent[1] * extent[2], kMaxPresumedBytes));
  std::unique_ptr<Command> map = makeHostTask([keptAlive = region.owner] {});
  notify(&Observer::wrapMap, map, region, extent, flags);
  return map;
}

std::unique_ptr<Command> makeUnmap(Memory& memory, const void* pointer) {
  std::unique_ptr<Command> unmap = makeHostTask([keptAlive = Ref<Memory>(&memory)] {});
  notify(&Observer::wrapUnmap, unmap, memory, pointer);
  return unmap;
}

}  // namespace weft::api
