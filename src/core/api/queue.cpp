#include "core/queue.hpp"

#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/api/query.hpp"
#include "core/executor.hpp"

namespace weft::api {
namespace {

cl_command_queue_properties checkedProperties(cl_command_queue_properties properties) {
  requireVersionOfFlags(Addition::QueueFlag, properties);
  if (properties & ~kQueueProperties)
    fail(CL_INVALID_VALUE, Hex{properties & ~kQueueProperties}, " is not a property of a host's queue");
  return properties;
}

bool describesDeviceQueue(cl_command_queue_properties properties) {
  constexpr cl_command_queue_properties kNeeded = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return (properties & ~(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE_DEFAULT)) == kNeeded;
}

cl_command_queue_properties propertiesIn(const std::vector<cl_queue_properties>& list) {
  cl_command_queue_properties properties = 0;
  for (size_t name = 0; name + 1 < list.size(); name += 2)
    if (list[name] == CL_QUEUE_PROPERTIES) properties = list[name + 1];
  requireVersionOfFlags(Addition::QueueFlag, properties);
  if (describesDeviceQueue(properties))
    fail(CL_INVALID_QUEUE_PROPERTIES, "Weft has no device-side queues; leave out CL_QUEUE_ON_DEVICE");
  if (list.size() > 1 && (list[0] != CL_QUEUE_PROPERTIES || list[2] != 0))
    fail(CL_INVALID_VALUE, "the list may hold CL_QUEUE_PROPERTIES, once, and nothing else; it has ",
         Hex{list[list[0] == CL_QUEUE_PROPERTIES ? 2 : 0]});
  return checkedProperties(properties);
}

cl_command_queue createFromList(Call& call, cl_context context, cl_device_id device, const cl_queue_properties* given) {
  Context& owner = call.reportTo(checked<Context>(context));
  Device& target = owner.checkedDevice(device);
  const std::vector<cl_queue_properties> list = copyOfProperties(given);
  return makeRef<Queue>(owner, target, propertiesIn(list), list).detach();
}

[[noreturn]] void refuseSize(const Queue& /*queue*/, const Reply& /*reply*/) {
  fail(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a CL_QUEUE_SIZE, and Weft has none");
}

constexpr Query<Queue> kQueueQueries[] = {
    query<cl_context>(CL_QUEUE_CONTEXT, [](const Queue& q) { return q.context().handle(); }),
    query<cl_device_id>(CL_QUEUE_DEVICE, [](const Queue& q) { return q.device().handle(); }),
    query<cl_uint>(CL_QUEUE_REFERENCE_COUNT, [](const Queue& q) { return q.userRefs.load(); }),
    query<cl_command_queue_properties>(CL_QUEUE_PROPERTIES, [](const Queue& q) { return q.properties(); }),
    query<std::vector<cl_queue_properties>>(CL_QUEUE_PROPERTIES_ARRAY, [](const Queue& q) { return q.propertyList(); }),
    {CL_QUEUE_SIZE, refuseSize},
    constant<cl_command_queue, nullptr>(CL_QUEUE_DEVICE_DEFAULT),
};

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_command_queue {
    Context& owner = call.reportTo(checked<Context>(context));
    Device& target = owner.checkedDevice(device);
    return makeRef<Queue>(owner, target, checkedProperties(properties)).detach();
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* status) {
  return apiCall(status, [&](Call& call) { return createFromList(call, context, device, properties); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retainCall<Queue>(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return releaseCall<Queue>(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info parameter, size_t size, void* value,
                             size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kQueueQueries, call.reportTo(checked<Queue>(queue)), parameter, {size, value, sizeReturned});
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties* oldProperties) {
  return apiCall([&](Call& call) {
    Queue& queue = call.reportTo(checked<Queue>(handle));
    const cl_command_queue_properties changed = checkedProperties(properties);
    const cl_command_queue_properties old = queue.properties();
    queue.setProperties(enable ? old | changed : old & ~changed);
    if (oldProperties) *oldProperties = old;
  });
}

cl_int clFlush(cl_command_queue queue) {
  return apiCall([&](Call&) { checked<Queue>(queue).executor().flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return apiCall([&](Call& call) {
    Queue& queue = call.reportTo(checked<Queue>(handle));
    queue.finish();
    queue.requireNoFailure();
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return apiCall(
      [&](Call& call) { Enqueue(call, queue, waitCount, waitList, event).submit(CL_COMMAND_MARKER, nullptr); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  return apiCall(
      [&](Call& call) { Enqueue(call, queue, waitCount, waitList, event).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, 0, nullptr, event);
    if (!event) fail(CL_INVALID_VALUE, "event is NULL, so nothing could wait for the marker");
    enqueue.submit(CL_COMMAND_MARKER, nullptr);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return apiCall([&](Call& call) { Enqueue(call, queue, 0, nullptr, nullptr).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return apiCall([&](Call& call) {
    const Context& context = call.reportTo(checked<Queue>(queue)).context();
    if (count == 0 || !events) fail(CL_INVALID_VALUE, "the list of events is empty");
    requireEventsOf(context, {events, count}, CL_INVALID_EVENT);
    Enqueue(call, queue, count, events, nullptr).submit(CL_COMMAND_BARRIER, nullptr);
  });
}

}  // namespace

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties_khr* properties, cl_int* status) {
  return apiCall(
      status, [&](Call& call) { return createFromList(call, context, device, properties); },
      "clCreateCommandQueueWithPropertiesKHR");
}

void addQueueCalls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clSetCommandQueueProperty = clSetCommandQueueProperty;
  table.clFlush = clFlush;
  table.clFinish = clFinish;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueBarrier = clEnqueueBarrier;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
}

}  // namespace weft::api
