// Errors, handles and kernel arguments: what the parts of the texture library share.
#pragma once

#include <CL/cl.h>

#include <concepts>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace cl {
struct LocalSpaceArg;  // what opencl.hpp's cl::Local returns
}

namespace weft {

class texture_error : public std::runtime_error {
 public:
  texture_error(cl_int code, const std::string& reason)
      : std::runtime_error(reason + " (OpenCL error " + std::to_string(code) + ")"), code_(code) {}

  cl_int code() const noexcept { return code_; }

 private:
  cl_int code_;
};

// One of opencl.hpp's classes, such as cl::Buffer for cl_mem.
template <class Wrapper, class Handle>
concept wrapper_of = std::same_as<std::remove_cvref_t<std::invoke_result_t<const Wrapper&>>, Handle>;

// A parameter that takes a raw handle or its wrapper.
template <class Handle>
struct handle_arg {
  handle_arg(Handle raw) : handle(raw) {}
  handle_arg(const wrapper_of<Handle> auto& wrapper) : handle(wrapper()), from_wrapper(true) {}
  operator Handle() const { return handle; }

  Handle handle;
  bool from_wrapper = false;
};

namespace detail {

inline void check(cl_int status, const char* what) {
  if (status != CL_SUCCESS) throw texture_error(status, std::string(what) + " failed");
}

// Ownership lives in the deleter, so it moves with the handle.
struct release {
  void operator()(cl_mem handle) const {
    if (owns) clReleaseMemObject(handle);
  }
  void operator()(cl_sampler handle) const {
    if (owns) clReleaseSampler(handle);
  }
  void operator()(cl_command_queue handle) const {
    if (owns) clReleaseCommandQueue(handle);
  }

  bool owns = true;
};

template <class Handle>
using holder = std::unique_ptr<std::remove_pointer_t<Handle>, release>;

inline holder<cl_mem> retained(cl_mem handle) {
  check(clRetainMemObject(handle), "clRetainMemObject");
  return holder<cl_mem>(handle);
}

inline holder<cl_sampler> retained(cl_sampler handle) {
  check(clRetainSampler(handle), "clRetainSampler");
  return holder<cl_sampler>(handle);
}

inline holder<cl_command_queue> retained(cl_command_queue handle) {
  check(clRetainCommandQueue(handle), "clRetainCommandQueue");
  return holder<cl_command_queue>(handle);
}

template <class Result, class Query, class Handle>
Result info(Query query, Handle handle, cl_uint parameter) {
  Result result{};
  check(query(handle, parameter, sizeof result, &result, nullptr), "a query of an OpenCL object");
  return result;
}

template <class Element, class Query, class Handle>
std::vector<Element> list_info(Query query, Handle handle, cl_uint parameter) {
  size_t bytes = 0;
  check(query(handle, parameter, 0, nullptr, &bytes), "a query of an OpenCL object");
  std::vector<Element> result(bytes / sizeof(Element));
  check(query(handle, parameter, bytes, result.data(), nullptr), "a query of an OpenCL object");
  return result;
}

inline std::vector<cl_device_id> devices_of(cl_context context) {
  return list_info<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

inline holder<cl_mem> create_image(cl_context context, cl_mem_flags flags, cl_image_format format,
                                   const cl_image_desc& description, void* host_memory) {
  cl_int status = CL_SUCCESS;
  holder<cl_mem> image(clCreateImage(context, flags, &format, &description, host_memory, &status));
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
    throw texture_error(status, "this device has no image format for the texture's element type");
  if (status == CL_INVALID_IMAGE_SIZE && description.image_type == CL_MEM_OBJECT_IMAGE1D)
    throw texture_error(status, "the texture is larger than this device allows; a texture_binding can be longer");
  if (status == CL_INVALID_IMAGE_SIZE) throw texture_error(status, "the texture is larger than this device allows");
  check(status, "clCreateImage");
  return image;
}

inline cl_uint set_bytes(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  const cl_int status = clSetKernelArg(kernel, index, bytes, value);
  if (status != CL_SUCCESS)
    throw texture_error(status, "the kernel's parameter " + std::to_string(index) + " does not take this argument");
  return index + 1;
}

// Sets the kernel's parameters from `index` on, and returns the index after them.
template <class Value>
cl_uint set_one(cl_kernel kernel, cl_uint index, const Value& value) {
  if constexpr (requires { value.set_arg(kernel, index); }) {
    return value.set_arg(kernel, index);
  } else if constexpr (wrapper_of<Value, cl_mem> || wrapper_of<Value, cl_sampler>) {
    return set_one(kernel, index, value());
  } else if constexpr (std::is_same_v<Value, cl::LocalSpaceArg>) {
    return set_bytes(kernel, index, value.size_, nullptr);
  } else {
    static_assert(std::is_trivially_copyable_v<Value>, "a kernel argument must be trivially copyable");
    return set_bytes(kernel, index, sizeof value, &value);
  }
}

template <class... Values>
cl_uint set_from(cl_kernel kernel, cl_uint index, const Values&... values) {
  ((index = set_one(kernel, index, values)), ...);
  return index;
}

}  // namespace detail

// Sets a kernel's arguments in order. A texture counts as one, and fills every parameter that its macro declares.
template <class... Values>
void set_args(handle_arg<cl_kernel> kernel, const Values&... values) {
  detail::set_from(kernel, 0, values...);
}

}  // namespace weft
