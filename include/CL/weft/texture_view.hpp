#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/place.hpp>
#include <CL/weft/sampling.hpp>
#include <CL/weft/texel.hpp>
#include <CL/weft/twin_images.hpp>
#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace weft {

enum class ownership {
  borrow,  // the caller keeps the handles alive, and releases them
  take,    // the view releases them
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

  // Throws unless the handles share a context and the image has this type and rank. They then remain the caller's.
  static texture_view wrap(handle_arg<cl_mem> image, handle_arg<cl_sampler> sampler,
                           ownership mode = ownership::borrow) {
    const auto context = detail::info<cl_context>(clGetMemObjectInfo, image.handle, CL_MEM_CONTEXT);
    if (context != detail::info<cl_context>(clGetSamplerInfo, sampler.handle, CL_SAMPLER_CONTEXT))
      throw texture_error(CL_INVALID_CONTEXT, "the image and the sampler belong to different contexts");
    if (detail::info<cl_mem_object_type>(clGetMemObjectInfo, image.handle, CL_MEM_TYPE) != image_type)
      throw texture_error(CL_INVALID_MEM_OBJECT, "the object is not a " + std::to_string(N) + "D image");
    if (!holds_elements(image))
      throw texture_error(CL_IMAGE_FORMAT_MISMATCH, "the image's format is not that of the texture's element type");
    return {context, hold(image, mode), hold(sampler, mode), std::make_shared<detail::twin_images>()};
  }

  // Another view of the same array. It owns its handles, so it may outlive this one.
  texture_view with_sampling(const sampling& state) const {
    if (!image_) throw texture_error(CL_INVALID_MEM_OBJECT, "the view has been moved from");
    auto sampler = detail::create_sampler<channel>(context(), device(), N, state);
    return {place_, twins_->in_format(place_, image(), format_of<T>(state.read)), std::move(sampler), twins_};
  }

  cl_context context() const noexcept { return place_.context; }
  cl_device_id device() const noexcept { return place_.device; }
  // Both are null once the view has been moved from.
  cl_mem image() const noexcept { return image_.get(); }
  cl_sampler sampler() const noexcept { return sampler_.get(); }
  bool owns_handles() const noexcept { return image_ && image_.get_deleter().owns; }

  extent_type extent() const {
    extent_type result;
    std::copy_n(detail::region_of(image()).begin(), N, result.begin());
    return result;
  }

  // Replaces every element, for all views of the array, and waits until that is done.
  void write(handle_arg<cl_command_queue> queue, std::span<const T> elements) {
    checked_region(extent(), elements.size());
    twins_->write(queue, image(), elements.data());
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

  texture_view(const place& where, detail::holder<cl_mem> image, detail::holder<cl_sampler> sampler,
               std::shared_ptr<detail::twin_images> twins)
      : place_(where), image_(std::move(image)), sampler_(std::move(sampler)), twins_(std::move(twins)) {}

  texture_view(const place& where, const extent_type& extent, std::span<const T> elements, const sampling& state,
               cl_mem_flags storage)
      : place_(where),
        sampler_(detail::create_sampler<channel>(where.context, where.device, N, state)),
        twins_(std::make_shared<detail::twin_images>()) {
    const cl_image_desc description = detail::describe(image_type, checked_region(extent, elements.size()));
    image_ = detail::create_image(where.context, CL_MEM_READ_ONLY | storage, format_of<T>(state.read), description,
                                  const_cast<T*>(elements.data()));
  }

  template <class Handle>
  static detail::holder<Handle> hold(handle_arg<Handle> given, ownership mode) {
    // A wrapper of opencl.hpp will release its own reference, so the view needs another.
    if (mode == ownership::take && given.from_wrapper) return detail::retained(given.handle);
    return {given.handle, {.owns = mode == ownership::take}};
  }

  static detail::region checked_region(const extent_type& extent, std::size_t count) {
    detail::region region{1, 1, 1};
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

  static bool holds_elements(cl_mem image) {
    return detail::has_format(image, format_of<T>(read_mode::element)) ||
           (sizeof(channel) < 4 && detail::has_format(image, format_of<T>(read_mode::normalized_float)));
  }

  place place_;
  detail::holder<cl_mem> image_;
  detail::holder<cl_sampler> sampler_;
  std::shared_ptr<detail::twin_images> twins_;
};

}  // namespace weft
