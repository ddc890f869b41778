// Argument checks that several areas of the API share.
#pragma once

#include <span>

#include "core/context.hpp"
#include "core/platform.hpp"

namespace weft::api {

// A null handle means the only platform.
Platform& checkedPlatform(cl_platform_id handle);

// Fails with CL_INVALID_DEVICE_TYPE or CL_DEVICE_NOT_FOUND.
Device& deviceOfType(cl_device_type type);

// For a list that the application receives, with its count.
void requireListOutput(cl_uint capacity, const void* list, const cl_uint* countReturned);

// Fails with `badEvent` for a handle that is no event, and with CL_INVALID_CONTEXT for an event of another context.
void requireEventsOf(const Context& context, std::span<const cl_event> events, cl_int badEvent);

// What a fill repeats over `size` bytes from `start`, which is an offset or an address. Fails with CL_INVALID_VALUE.
std::span<const std::byte> checkedPattern(const void* pattern, size_t patternSize, size_t start, size_t size);

// A list of names and values with its final 0, or nothing for null.
inline std::vector<cl_properties> copyOfProperties(const cl_properties* list) {
  if (!list) return {};
  const cl_properties* end = list;
  while (*end != 0) end += 2;
  return {list, end + 1};
}

}  // namespace weft::api
