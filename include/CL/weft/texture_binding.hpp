#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/texel.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

namespace weft {

// As a count: up to the end of the buffer.
inline constexpr std::size_t to_end = std::dynamic_extent;

namespace detail {

// How many elements of this size a range has. Throws unless it has some, all within the buffer.
inline std::size_t checked_count(cl_mem buffer, std::size_t element_bytes, std::size_t first, std::size_t count) {
  const std::size_t capacity = info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / element_bytes;
  if (first < capacity && count == to_end) return capacity - first;
  if (first < capacity && count != 0 && count <= capacity - first) return count;
  throw texture_error(CL_INVALID_VALUE, "the range that starts at element " + std::to_string(first) +
                                            " is empty or leaves a buffer of " + std::to_string(capacity) +
                                            " elements");
}

struct binding_limits {
  std::size_t alignment = 1;       // of a sub-buffer, in bytes
  std::size_t texels = INT32_MAX;  // kernels count them in an int
};

inline binding_limits limits_of(cl_context context) {
  binding_limits limits;
  for (cl_device_id device : devices_of(context)) {
    const std::size_t alignment = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    limits.alignment = std::max(limits.alignment, alignment);
    limits.texels =
        std::min(limits.texels, info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE));
  }
  return limits;
}

inline holder<cl_mem> create_window(cl_mem buffer, cl_buffer_region region) {
  if (region.origin == 0) {
    check(clRetainMemObject(buffer), "clRetainMemObject");
    return holder<cl_mem>(buffer);
  }
  cl_int status = CL_SUCCESS;
  holder<cl_mem> window(clCreateSubBuffer(buffer, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  check(status, "making a read-only sub-buffer for the texture");
  return window;
}

}  // namespace detail

// Part of a buffer, bound as a 1D texture with no copy until this object goes. A kernel takes it as WEFT_BINDING.
template <texel T>
class texture_binding {
 public:
  using value_type = T;

  explicit texture_binding(handle_arg<cl_mem> buffer, std::size_t first = 0, std::size_t count = to_end) {
    if (detail::info<cl_mem_object_type>(clGetMemObjectInfo, buffer.handle, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
      throw texture_error(CL_INVALID_MEM_OBJECT, "only a buffer can be bound as a texture");
    size_ = detail::checked_count(buffer, sizeof(T), first, count);
    // OpenCL has no sub-buffer of a sub-buffer, so the texture is made from the parent.
    const auto parent = detail::info<cl_mem>(clGetMemObjectInfo, buffer.handle, CL_MEM_ASSOCIATED_MEMOBJECT);
    const cl_mem whole = parent ? parent : buffer.handle;
    first += detail::info<std::size_t>(clGetMemObjectInfo, buffer.handle, CL_MEM_OFFSET) / sizeof(T);

    const auto context = detail::info<cl_context>(clGetMemObjectInfo, whole, CL_MEM_CONTEXT);
    const detail::binding_limits limits = detail::limits_of(context);
    try {
      bind(context, whole, first, first * sizeof(T) % limits.alignment / sizeof(T), limits.texels);
    } catch (const texture_error& error) {
      // PoCL makes no image from a sub-buffer. The buffer's start is aligned too, only further away.
      if (error.code() != CL_INVALID_MEM_OBJECT) throw;
      bind(context, whole, first, first, limits.texels);
    }
  }

  // A texture must start at an aligned address, so the first bound element is this many texels into it.
  std::size_t offset() const noexcept { return offset_; }
  std::size_t size() const noexcept { return size_; }
  cl_mem image() const noexcept { return image_.get(); }
  // The same memory as the image, for plain loads.
  cl_mem window() const noexcept { return window_.get(); }

  // Sets the image, the memory and the offset, and returns the index of the next parameter.
  cl_uint set_arg(handle_arg<cl_kernel> kernel, cl_uint index) const {
    return detail::set_from(kernel, index, image(), window(), static_cast<cl_int>(offset_));
  }

 private:
  void bind(cl_context context, cl_mem buffer, std::size_t first, std::size_t offset, std::size_t max_width) {
    const std::size_t width = offset + size_;
    if (width > max_width)
      throw texture_error(CL_INVALID_IMAGE_SIZE, "the binding needs " + std::to_string(width) +
                                                     " texels, and the device allows " + std::to_string(max_width));
    offset_ = offset;
    window_ = detail::create_window(buffer, {(first - offset) * sizeof(T), width * sizeof(T)});
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    description.image_width = width;
    description.buffer = window_.get();
    image_ = detail::create_image(context, CL_MEM_READ_ONLY, format_of<T>(), description, nullptr);
  }

  detail::holder<cl_mem> window_;
  detail::holder<cl_mem> image_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

}  // namespace weft
