#include <algorithm>
#include <vector>

#include "core/api/api_call.hpp"
#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/query.hpp"
#include "core/settings.hpp"

namespace weft::api {
namespace {

using Properties = std::vector<cl_context_properties>;
using Notify = decltype(Context::Listener::notify);

void checkProperty(cl_context_properties name, cl_context_properties value) {
  switch (name) {
    case CL_CONTEXT_PLATFORM:
      if (value != reinterpret_cast<cl_context_properties>(Platform::instance().handle()))
        fail(CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is ", Hex{static_cast<uint64_t>(value)}, ", which is not Weft");
      return;
    case CL_CONTEXT_INTEROP_USER_SYNC:
      if (value != CL_TRUE && value != CL_FALSE)
        fail(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is ", value, "; pass CL_TRUE or CL_FALSE");
      return;
    default:
      fail(CL_INVALID_PROPERTY, Hex{static_cast<uint64_t>(name)},
           " is not a context property that Weft has; it shares nothing with OpenGL or Direct3D");
  }
}

Properties checkedProperties(const cl_context_properties* given) {
  if (!given) return {};
  const cl_context_properties* end = given;
  for (; *end != 0; end += 2) {
    checkProperty(end[0], end[1]);
    for (const cl_context_properties* earlier = given; earlier != end; earlier += 2)
      if (*earlier == *end) fail(CL_INVALID_PROPERTY, "property ", Hex{static_cast<uint64_t>(*end)}, " is given twice");
  }
  return {given, end + 1};
}

Context::Listener checkedListener(Notify notify, void* userData) {
  if (!notify && userData) fail(CL_INVALID_VALUE, "user_data is given, but pfn_notify is NULL");
  return {notify, userData};
}

std::vector<Ref<Device>> distinctDevices(cl_uint count, const cl_device_id* handles) {
  if (!handles || count == 0) fail(CL_INVALID_VALUE, "a context needs at least one device");
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : std::span(handles, count)) {
    Ref<Device> device(&checked<Device>(handle));
    if (std::ranges::find(devices, device) == devices.end()) devices.push_back(std::move(device));
  }
  return devices;
}

constexpr Query<Context> kContextQueries[] = {
    query<cl_uint>(CL_CONTEXT_REFERENCE_COUNT, [](const Context& c) { return c.userRefs.load(); }),
    query<cl_uint>(CL_CONTEXT_NUM_DEVICES, [](const Context& c) { return c.devices().size(); }),
    query<std::vector<cl_device_id>>(CL_CONTEXT_DEVICES, [](const Context& c) { return handlesOf(c.devices()); }),
    query<Properties>(CL_CONTEXT_PROPERTIES, [](const Context& c) { return c.properties(); }),
};

// If the context cannot be made, its listener is told why through a temporary context that has no devices.
template <class FindDevices>
cl_context createContext(const cl_context_properties* properties, Notify notify, void* userData, cl_int* status,
                         FindDevices findDevices, const char* name = __builtin_FUNCTION()) {
  Ref<Context> standIn;
  const auto create = [&](Call& call) -> cl_context {
    const Context::Listener listener = checkedListener(notify, userData);
    standIn = makeRef<Context>(std::vector<Ref<Device>>(), Properties(), listener);
    call.reportTo(*standIn);
    Properties kept = checkedProperties(properties);
    Ref<Context> made = makeRef<Context>(findDevices(), std::move(kept), listener);
    settleDeviceType();
    return made.detach();
  };
  return apiCall(status, create, name);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* devices,
                           Notify notify, void* userData, cl_int* status) {
  return createContext(properties, notify, userData, status, [&] { return distinctDevices(deviceCount, devices); });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                   void* userData, cl_int* status) {
  return createContext(properties, notify, userData, status,
                       [&] { return std::vector<Ref<Device>>{&deviceOfType(type)}; });
}

cl_int clRetainContext(cl_context context) { return retainCall<Context>(context); }
cl_int clReleaseContext(cl_context context) { return releaseCall<Context>(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kContextQueries, call.reportTo(checked<Context>(context)), parameter, {size, value, sizeReturned});
  });
}

cl_int clSetContextDestructorCallback(cl_context context, DestructorCalls<cl_context>::Function callback,
                                      void* userData) {
  return apiCall(
      [&](Call& call) { call.reportTo(checked<Context>(context)).destructorCalls().add(callback, userData); });
}

}  // namespace

void addContextCalls(cl_icd_dispatch& table) {
  table.clCreateContext = clCreateContext;
  table.clCreateContextFromType = clCreateContextFromType;
  table.clRetainContext = clRetainContext;
  table.clReleaseContext = clReleaseContext;
  table.clGetContextInfo = clGetContextInfo;
  table.clSetContextDestructorCallback = clSetContextDestructorCallback;
}

}  // namespace weft::api
