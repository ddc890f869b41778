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

}  // namespace weft::api
