#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/sampling.hpp>
#include <CL/weft/texel.hpp>
#include <array>
#include <span>
#include <string>
#include <utility>

namespace weft {

// Where a texture lives. A context alone means its first device, and a queue means the queue's.
struct place {
  place(handle_arg<cl_context> owner, handle_arg<cl_device_id> member) : context(owner), device(member) {}
  place(const std::convertible_to<handle_arg<cl_context>> auto& owner)
      : context(handle_arg<cl_context>(owner)), device(detail::devices_of(context).at(0)) {}
  place(const std::convertible_to<handle_arg<cl_command_queue>> auto& wrapped) {
    const cl_command_queue queue = handle_arg<cl_command_queue>(wrapped);
    context = detail::info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    device = detail::info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  }

  cl_context context;
  cl_device_id device;
};

// An N-dimensional array of T together with its sampling state. A kernel takes it as WEFT_TEXTURE_1D, _2D or _3D.
template <texel T, std::size_t N>
  requires(N >= 1 && N <= 3)
class texture_view {
 public:
  using value_type = T;
  using extent_type = std::array<std::size_t, N>;  // width first

  // Copies `elements`, in which x varies fastest.
  texture_view(const place& where, const extent_type& extent, std::span<const T> elements, const sampling& state = {})
      : texture_view(where, extent, elements, state, CL_MEM_COPY_HOST_PTR) {}

  // Uses `elements` in place, with no copy if the device shares the host's memory. They must outlive every kernel
  // that reads the texture.
  static texture_view over_host_memory(const place& where, const extent_type& extent, std::span<T> elements,
                                       const sampling& state = {}) {
    return {where, extent, elements, state, CL_MEM_USE_HOST_PTR};
  }

  // Neither retains nor releases the handles. Throws unless they share a context and the image has this type and rank.
  static texture_view wrap(handle_arg<cl_mem> image, handle_arg<cl_sampler> sampler) {
    const auto context = detail::info<cl_context>(clGetMemObjectInfo, image.handle, CL_MEM_CONTEXT);
    if (context != detail::info<cl_context>(clGetSamplerInfo, sampler.handle, CL_SAMPLER_CONTEXT))
      throw texture_error(CL_INVALID_CONTEXT, "the image and the sampler belong to different contexts");
    if (detail::info<cl_mem_object_type>(clGetMemObjectInfo, image.handle, CL_MEM_TYPE) != image_type)
      throw texture_error(CL_INVALID_MEM_OBJECT, "the object is not a " + std::to_string(N) + "D image");
    if (!holds_elements(detail::info<cl_image_format>(clGetImageInfo, image.handle, CL_IMAGE_FORMAT)))
      throw texture_error(CL_IMAGE_FORMAT_MISMATCH, "the image's format is not that of the texture's element type");
    return {context, {image, {.owns = false}}, {sampler, {.owns = false}}};
  }

  cl_context context() const noexcept { return place_.context; }
  cl_device_id device() const noexcept { return place_.device; }
  // Both are null once the view has been moved from.
  cl_mem image() const noexcept { return image_.get(); }
  cl_sampler sampler() const noexcept { return sampler_.get(); }
  bool owns_handles() const noexcept { return image_ && image_.get_deleter().owns; }

  extent_type extent() const {
    constexpr cl_image_info names[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    extent_type result;
    for (std::size_t i = 0; i < N; ++i) result[i] = detail::info<std::size_t>(clGetImageInfo, image(), names[i]);
    return result;
  }

  // Replaces every element, and waits until that is done.
  void write(handle_arg<cl_command_queue> queue, std::span<const T> elements) {
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region = checked_region(extent(), elements.size());
    detail::check(clEnqueueWriteImage(queue, image(), CL_TRUE, origin.data(), region.data(), 0, 0, elements.data(), 0,
                                      nullptr, nullptr),
                  "clEnqueueWriteImage");
  }

  // Sets the image and the sampler, and returns the index of the next parameter.
  cl_uint set_arg(handle_arg<cl_kernel> kernel, cl_uint index) const {
    return detail::set_from(kernel, index, image(), sampler());
  }

  // Views are equal if they have the same handles, whoever owns them.
  friend bool operator==(const texture_view& a, const texture_view& b) noexcept {
    return a.image() == b.image() && a.sampler() == b.sampler();
  }

 private:
  using channel = detail::channel_t<T>;
  static constexpr cl_mem_object_type image_type =
      std::array{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}[N - 1];

  texture_view(const place& where, detail::holder<cl_mem> image, detail::holder<cl_sampler> sampler)
      : place_(where), image_(std::move(image)), sampler_(std::move(sampler)) {}

  texture_view(const place& where, const extent_type& extent, std::span<const T> elements, const sampling& state,
               cl_mem_flags storage)
      : place_(where), sampler_(detail::create_sampler<channel>(where.context, where.device, N, state)) {
    const auto [width, height, depth] = checked_region(extent, elements.size());
    cl_image_desc description{};
    description.image_type = image_type;
    description.image_width = width;
    description.image_height = height;
    description.image_depth = depth;
    image_ = detail::create_image(where.context, CL_MEM_READ_ONLY | storage, format_of<T>(state.read), description,
                                  const_cast<T*>(elements.data()));
  }

  static std::array<std::size_t, 3> checked_region(const extent_type& extent, std::size_t count) {
    std::array<std::size_t, 3> region{1, 1, 1};
    std::size_t left = count;  // dividing cannot overflow, as the product of the sides could
    std::string sides;
    for (std::size_t i = 0; i < N; ++i) {
      region[i] = extent[i];
      left = extent[i] != 0 && left % extent[i] == 0 ? left / extent[i] : 0;
      sides += (i == 0 ? "" : " x ") + std::to_string(extent[i]);
    }
    if (left != 1)
      throw texture_error(CL_INVALID_VALUE, std::to_string(count) + " elements do not make a texture of size " + sides);
    return region;
  }

  static bool holds_elements(cl_image_format format) {
    const auto reads_as = [&](read_mode mode) {
      const cl_image_format own = format_of<T>(mode);
      return format.image_channel_order == own.image_channel_order &&
             format.image_channel_data_type == own.image_channel_data_type;
    };
    return reads_as(read_mode::element) || (sizeof(channel) < 4 && reads_as(read_mode::normalized_float));
  }

  place place_;
  detail::holder<cl_mem> image_;
  detail::holder<cl_sampler> sampler_;
};

}  // namespace weft
