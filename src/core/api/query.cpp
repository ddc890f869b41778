#include "core/api/query.hpp"

#include <cstring>

namespace weft::api {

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
