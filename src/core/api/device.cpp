#include <vector>

#include "core/api/api_call.hpp"
#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/event.hpp"

namespace weft::api {
namespace {

using Property = cl_device_partition_property;

struct Split {
  std::vector<unsigned> computeUnits;  // of each sub-device
  std::vector<Property> properties;    // as given, with the final 0
};

Split splitEqually(const Device& device, Property units) {
  if (units <= 0) fail(CL_INVALID_VALUE, "a sub-device cannot have ", units, " compute units");
  if (units > device.computeUnits())
    fail(CL_INVALID_DEVICE_PARTITION_COUNT, "sub-devices of ", units, " compute units do not fit a device that has ",
         device.computeUnits());
  if (units == device.computeUnits())
    fail(CL_DEVICE_PARTITION_FAILED, "a sub-device of ", units, " compute units would be the whole device");
  return {std::vector<unsigned>(device.computeUnits() / units, units), {CL_DEVICE_PARTITION_EQUALLY, units, 0}};
}

Split splitByCounts(const Device& device, const Property* counts) {
  Split split{{}, {CL_DEVICE_PARTITION_BY_COUNTS}};
  for (Property left = device.computeUnits(); *counts != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *counts++) {
    if (*counts < 0 || *counts > left)
      fail(CL_INVALID_DEVICE_PARTITION_COUNT, "a sub-device cannot have ", *counts, " compute units; ", left, " of ",
           device.computeUnits(), " are left");
    split.computeUnits.push_back(*counts);
    split.properties.push_back(*counts);
  }
  if (split.computeUnits.empty()) fail(CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  split.properties.insert(split.properties.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
  return split;
}

Split parseSplit(const Device& device, const Property* properties) {
  if (!properties) fail(CL_INVALID_VALUE, "properties is NULL");
  if (device.computeUnits() == 1)
    fail(CL_DEVICE_PARTITION_FAILED, "a device of one compute unit cannot be partitioned");
  if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) return splitEqually(device, properties[1]);
  if (properties[0] == CL_DEVICE_PARTITION_BY_COUNTS) return splitByCounts(device, properties + 1);
  fail(CL_INVALID_VALUE, "partition scheme ", Hex{static_cast<uint64_t>(properties[0])},
       " is not supported; use CL_DEVICE_PARTITION_EQUALLY or CL_DEVICE_PARTITION_BY_COUNTS");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* countReturned) {
  return apiCall([&](Call&) {
    checkedPlatform(platform);
    requireListOutput(capacity, devices, countReturned);
    if (countReturned) *countReturned = 0;
    const Device& device = deviceOfType(type);
    if (devices) *devices = device.handle();
    if (countReturned) *countReturned = 1;
  });
}

cl_int clCreateSubDevices(cl_device_id parent, const Property* properties, cl_uint capacity, cl_device_id* devices,
                          cl_uint* countReturned) {
  return apiCall([&](Call&) {
    Device& device = checked<Device>(parent);
    const Split split = parseSplit(device, properties);
    const size_t count = split.computeUnits.size();
    if (devices && capacity < count)
      fail(CL_INVALID_VALUE, "the partition makes ", count, " sub-devices, but num_devices is ", capacity);
    if (countReturned) *countReturned = count;
    if (!devices) return;
    std::vector<Ref<Device>> made;
    made.reserve(count);
    for (const unsigned units : split.computeUnits) made.push_back(device.makeSubDevice(units, split.properties));
    for (Ref<Device>& part : made) *devices++ = part.detach();
  });
}

cl_int clRetainDevice(cl_device_id handle) {
  return apiCall([&](Call&) {
    if (Device& device = checked<Device>(handle); !device.isRoot()) device.retain();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return apiCall([&](Call&) {
    if (Device& device = checked<Device>(handle); !device.isRoot()) device.release(CL_INVALID_DEVICE);
  });
}

// The device's clock is the host's.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return apiCall([&](Call&) {
    checked<Device>(device);
    if (!deviceTime || !hostTime) fail(CL_INVALID_VALUE, "device_timestamp or host_timestamp is NULL");
    *deviceTime = *hostTime = timestamp();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return apiCall([&](Call&) {
    checked<Device>(device);
    if (!hostTime) fail(CL_INVALID_VALUE, "host_timestamp is NULL");
    *hostTime = timestamp();
  });
}

}  // namespace

void addDeviceCalls(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clCreateSubDevices = clCreateSubDevices;
  table.clRetainDevice = clRetainDevice;
  table.clReleaseDevice = clReleaseDevice;
  table.clGetDeviceAndHostTimer = clGetDeviceAndHostTimer;
  table.clGetHostTimer = clGetHostTimer;
}

}  // namespace weft::api
