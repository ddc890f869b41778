#include "core/api/checks.hpp"

#include <bit>

#include "core/event.hpp"
#include "core/transfer.hpp"

namespace weft::api {

Platform& checkedPlatform(cl_platform_id handle) { return handle ? checked<Platform>(handle) : Platform::instance(); }

Device& deviceOfType(cl_device_type type) {
  constexpr cl_device_type kKnownTypes = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                         CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (type == 0 || (type != CL_DEVICE_TYPE_ALL && (type & ~kKnownTypes)))
    fail(CL_INVALID_DEVICE_TYPE, Hex{type}, " is not a device type");
  if (!(type & (CL_DEVICE_TYPE_DEFAULT | Device::type())))
    fail(CL_DEVICE_NOT_FOUND, "Weft has no device of type ", Hex{type},
         "; WEFT_DEVICE_TYPE says whether its device answers as a CPU or as a GPU");
  return Platform::instance().device();
}

void requireListOutput(cl_uint capacity, const void* list, const cl_uint* countReturned) {
  if (list && capacity == 0) fail(CL_INVALID_VALUE, "a list is given, but num_entries is 0");
  if (!list && !countReturned) fail(CL_INVALID_VALUE, "both the list and the place for its length are NULL");
}

void requireEventsOf(const Context& context, std::span<const cl_event> events, cl_int badEvent) {
  for (const cl_event& handle : events)
    if (&checked<Event>(handle, badEvent).context() != &context)
      fail(CL_INVALID_CONTEXT, "event ", &handle - events.data(), " of the list belongs to another context");
}

std::span<const std::byte> checkedPattern(const void* pattern, size_t patternSize, size_t start, size_t size) {
  if (!pattern) fail(CL_INVALID_VALUE, "pattern is NULL");
  if (!std::has_single_bit(patternSize) || patternSize > kMaxPatternBytes)
    fail(CL_INVALID_VALUE, "pattern_size is ", patternSize, "; pass a power of two up to ", kMaxPatternBytes);
  if (start % patternSize != 0 || size % patternSize != 0)
    fail(CL_INVALID_VALUE, "the start ", start, " and the size ", size, " must be multiples of pattern_size ",
         patternSize);
  return {static_cast<const std::byte*>(pattern), patternSize};
}

}  // namespace weft::api
