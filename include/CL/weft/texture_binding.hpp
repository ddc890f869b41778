#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/place.hpp>
#include <CL/weft/texel.hpp>
#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <utility>

namespace weft {

// As a count: up to the end of the buffer.
inline constexpr std::size_t to_end = std::dynamic_extent;

namespace detail {

// How many elements of this size a range has. Throws unless it lies within the buffer.
inline std::size_t checked_count(cl_mem buffer, std::size_t element_bytes, std::size_t first, std::size_t count) {
  if (info<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    throw texture_error(CL_INVALID_MEM_OBJECT, "only a buffer can be bound as a texture");
  const std::size_t capacity = info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / element_bytes;
  if (first <= capacity && count == to_end) return capacity - first;
  if (first <= capacity && count <= capacity - first) return count;
  throw texture_error(CL_INVALID_VALUE, "the range that starts at element " + std::to_string(first) +
                                            " leaves a buffer of " + std::to_string(capacity) + " elements");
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

inline void check_width(std::size_t texels, const binding_limits& limits) {
  if (texels > limits.texels)
    throw texture_error(CL_INVALID_IMAGE_SIZE, "the binding needs " + std::to_string(texels) +
                                                   " texels, and the device allows " + std::to_string(limits.texels));
}

inline holder<cl_mem> create_buffer(cl_context context, cl_mem_flags storage, std::span<const std::byte> bytes) {
  cl_int status = CL_SUCCESS;
  holder<cl_mem> buffer(
      clCreateBuffer(context, CL_MEM_READ_ONLY | storage, bytes.size(), const_cast<std::byte*>(bytes.data()), &status));
  check(status, "making a buffer for the texture");
  return buffer;
}

inline holder<cl_mem> create_window(cl_mem buffer, cl_buffer_region region) {
  if (region.origin == 0) return retained(buffer);
  cl_int status = CL_SUCCESS;
  holder<cl_mem> window(clCreateSubBuffer(buffer, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  check(status, "making a read-only sub-buffer for the texture");
  return window;
}

}  // namespace detail

// Linear memory, bound as a 1D texture with no copy until this object goes. A kernel takes it as WEFT_BINDING.
template <texel T>
class texture_binding {
 public:
  using value_type = T;

  explicit texture_binding(handle_arg<cl_mem> buffer, std::size_t first = 0, std::size_t count = to_end,
                           read_mode read = read_mode::element)
      : size_(detail::checked_count(buffer, sizeof(T), first, count)) {
    const auto context = detail::info<cl_context>(clGetMemObjectInfo, buffer.handle, CL_MEM_CONTEXT);
    if (size_ == 0)
      bind_nothing(context, read);
    else
      bind_range(context, buffer, first, read);
  }
  texture_binding(handle_arg<cl_mem> buffer, read_mode read) : texture_binding(buffer, 0, to_end, read) {}

  // Uses `elements` in place, with no copy if the device shares the host's memory. They must outlive every kernel
  // that reads the texture.
  static texture_binding over_host_memory(const place& where, std::span<const T> elements,
                                          read_mode read = read_mode::element) {
    texture_binding binding;
    binding.size_ = elements.size();
    if (elements.empty()) {
      binding.bind_nothing(where.context, read);
    } else {
      detail::check_width(elements.size(), detail::limits_of(where.context));
      binding.bind(where.context, detail::create_buffer(where.context, CL_MEM_USE_HOST_PTR, std::as_bytes(elements)), 0,
                   read);
    }
    return binding;
  }
  // A temporary container would be gone before any kernel ran.
  template <std::ranges::range Temporary>
    requires(!std::ranges::borrowed_range<Temporary>)
  static texture_binding over_host_memory(const place&, Temporary&&, read_mode = read_mode::element) = delete;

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
  texture_binding() = default;

  void bind_range(cl_context context, cl_mem buffer, std::size_t first, read_mode read) {
    // OpenCL has no sub-buffer of a sub-buffer, so the texture is made from the parent.
    const auto parent = detail::info<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    const cl_mem whole = parent ? parent : buffer;
    first += detail::info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET) / sizeof(T);

    const detail::binding_limits limits = detail::limits_of(context);
    const auto bind_at = [&](std::size_t offset) {
      detail::check_width(offset + size_, limits);
      const cl_buffer_region region{(first - offset) * sizeof(T), (offset + size_) * sizeof(T)};
      bind(context, detail::create_window(whole, region), offset, read);
    };
    try {
      bind_at(first * sizeof(T) % limits.alignment / sizeof(T));
    } catch (const texture_error& error) {
      // PoCL makes no image from a sub-buffer. The buffer's start is aligned too, only further away.
      if (error.code() != CL_INVALID_MEM_OBJECT) throw;
      bind_at(first);
    }
  }

  // OpenCL has no empty image, so an empty binding starts at the end of a texture of one texel.
  void bind_nothing(cl_context context, read_mode read) {
    const std::array<std::byte, sizeof(T)> zero{};
    bind(context, detail::create_buffer(context, CL_MEM_COPY_HOST_PTR, zero), 1, read);
  }

  // The image ends where the binding does, which is how a kernel knows its size.
  void bind(cl_context context, detail::holder<cl_mem> window, std::size_t offset, read_mode read) {
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    description.image_width = offset + size_;
    description.buffer = window.get();
    image_ = detail::create_image(context, CL_MEM_READ_ONLY, format_of<T>(read), description, nullptr);
    window_ = std::move(window);
    offset_ = offset;
  }

  detail::holder<cl_mem> window_;
  detail::holder<cl_mem> image_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

}  // namespace weft
