#pragma once

#include <CL/cl.h>

#include <exception>
#include <string>
#include <utility>

#include "support/text.hpp"

namespace weft {

class Error : public std::exception {
 public:
  Error(cl_int code, std::string reason) : code_(code), reason_(std::move(reason)) {}

  cl_int code() const { return code_; }
  const char* what() const noexcept override { return reason_.c_str(); }

 private:
  cl_int code_;
  std::string reason_;
};

// A failure that answers a fair question, such as whether Weft has another vendor's query. It is no fault of the
// caller.
class Refusal : public Error {
 public:
  using Error::Error;
};

// A reason gives the offending value and the way out. Its parts are anything that `concat` takes.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(cl_int code, const Parts&... reason) {
  throw Error(code, concat(reason...));
}

// The macro's name, such as "CL_INVALID_VALUE".
const char* errorName(cl_int code);

}  // namespace weft
