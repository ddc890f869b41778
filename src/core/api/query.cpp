#include "core/api/query.hpp"

#include <cstring>

namespace weft::api {

void refuseQuery(cl_uint parameter) {
  // Khronos gives each vendor a range of the numbers from here on.
  constexpr cl_uint kFirstOfVendors = 0x4000;
  constexpr cl_uint kEndOfVendors = 0x20000;
  if (parameter >= kFirstOfVendors && parameter < kEndOfVendors)
    throw Refusal(CL_INVALID_VALUE, concat(Hex{parameter}, " is another vendor's parameter, which Weft does not have"));
  fail(CL_INVALID_VALUE, Hex{parameter}, " is not a parameter that this query has on Weft");
}

void* Reply::reserve(size_t bytes) const {
  if (value && capacity < bytes)
    fail(CL_INVALID_VALUE, "the answer has ", bytes, " bytes, but param_value_size is ", capacity);
  if (sizeReturned) *sizeReturned = bytes;
  return value;
}

void Reply::writeBytes(const void* data, size_t bytes) const {
  if (void* out = reserve(bytes); out && bytes != 0) std::memcpy(out, data, bytes);
}

void Reply::writeText(std::string_view text) const {
  if (auto* out = static_cast<char*>(reserve(text.size() + 1))) out[text.copy(out, text.size())] = '\0';
}

}  // namespace weft::api
