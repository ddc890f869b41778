#include "core/event.hpp"

#include "core/api/api_call.hpp"
#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/query.hpp"
#include "core/executor.hpp"
#include "core/queue.hpp"

namespace weft::api {
namespace {

// An application that polls will not wait and run the command itself, so a worker must start it now.
cl_int polledStatus(const Event& event) {
  if (event.queue() && !event.isDone()) event.queue()->requireOwnProcess();
  if (event.queue() && event.status() == CL_SUBMITTED) event.queue()->executor().flush();
  const cl_int status = event.status();
  if (status <= CL_COMPLETE) event.noteSeen();
  return status;
}

constexpr Query<Event> kEventQueries[] = {
    query<cl_command_queue>(CL_EVENT_COMMAND_QUEUE,
                            [](const Event& e) { return e.queue() ? e.queue()->handle() : nullptr; }),
    query<cl_context>(CL_EVENT_CONTEXT, [](const Event& e) { return e.context().handle(); }),
    query<cl_command_type>(CL_EVENT_COMMAND_TYPE, [](const Event& e) { return e.type(); }),
    query<cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS, [](const Event& e) { return polledStatus(e); }),
    query<cl_uint>(CL_EVENT_REFERENCE_COUNT, [](const Event& e) { return e.userRefs.load(); }),
};

constexpr Query<Event::Times> kProfilingQueries[] = {
    query<cl_ulong>(CL_PROFILING_COMMAND_QUEUED, [](const Event::Times& t) { return t.queued; }),
    query<cl_ulong>(CL_PROFILING_COMMAND_SUBMIT, [](const Event::Times& t) { return t.queued; }),
    query<cl_ulong>(CL_PROFILING_COMMAND_START, [](const Event::Times& t) { return t.started; }),
    query<cl_ulong>(CL_PROFILING_COMMAND_END, [](const Event::Times& t) { return t.ended; }),
    query<cl_ulong>(CL_PROFILING_COMMAND_COMPLETE, [](const Event::Times& t) { return t.ended; }),
};

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_event {
    return makeRef<Event>(call.reportTo(checked<Context>(context))).detach();
  });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return apiCall([&](Call& call) {
    Event& event = call.reportTo(checked<Event>(handle));
    if (event.queue()) fail(CL_INVALID_EVENT, "the event is a command's, not one from clCreateUserEvent");
    if (status > CL_COMPLETE)
      fail(CL_INVALID_VALUE, "the status is ", status, "; pass CL_COMPLETE or a negative error");
    if (!event.setUserStatus(status)) fail(CL_INVALID_OPERATION, "the user event's status was set before");
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return apiCall([&](Call& call) {
    if (count == 0 || !handles) fail(CL_INVALID_VALUE, "the list of events is empty");
    requireEventsOf(call.reportTo(checked<Event>(handles[0])).context(), {handles, count}, CL_INVALID_EVENT);
    // A callback may release an event while this call waits for it.
    boost::container::small_vector<Ref<Event>, 8> events;
    for (cl_event handle : std::span(handles, count)) events.emplace_back(&checked<Event>(handle));
    for (const Ref<Event>& event : events) event->wait();
    for (size_t i = 0; i < count; ++i)
      if (const cl_int status = events[i]->status(); status < 0)
        fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event ", i, " of the list ended with status ", status);
  });
}

cl_int clGetEventInfo(cl_event event, cl_event_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kEventQueries, call.reportTo(checked<Event>(event)), parameter, {size, value, sizeReturned});
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, EventCallback::Function function, void* userData) {
  return apiCall([&](Call& call) {
    Event& event = call.reportTo(checked<Event>(handle));
    if (!function) fail(CL_INVALID_VALUE, "pfn_notify is NULL");
    if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE)
      fail(CL_INVALID_VALUE, "a callback cannot wait for status ", status,
           "; pass CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    Ref<Event>(&event)->addCallback(status, function, userData);
  });
}

cl_int clRetainEvent(cl_event event) { return retainCall<Event>(event); }

// Nobody can set a user event after its last release. It fails then, or what waits for it would hang.
cl_int clReleaseEvent(cl_event handle) {
  return apiCall([&](Call& call) {
    Event& event = call.reportTo(checked<Event>(handle));
    const Ref<Event> unset(event.queue() || event.isDone() ? nullptr : &event);
    event.release(CL_INVALID_EVENT);
    if (unset && unset->userRefs == 0) unset->setUserStatus(CL_INVALID_EVENT);
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info parameter, size_t size, void* value,
                               size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    const Event& event = call.reportTo(checked<Event>(handle));
    if (!event.isProfiled())
      fail(CL_PROFILING_INFO_NOT_AVAILABLE, "only commands of a queue with CL_QUEUE_PROFILING_ENABLE are timed");
    if (event.status() != CL_COMPLETE) fail(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    answer(kProfilingQueries, event.times(), parameter, {size, value, sizeReturned});
  });
}

}  // namespace

void addEventCalls(cl_icd_dispatch& table) {
  table.clCreateUserEvent = clCreateUserEvent;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clWaitForEvents = clWaitForEvents;
  table.clGetEventInfo = clGetEventInfo;
  table.clSetEventCallback = clSetEventCallback;
  table.clRetainEvent = clRetainEvent;
  table.clReleaseEvent = clReleaseEvent;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
}

}  // namespace weft::api
