// One array under both read modes. CUDA chooses the mode for each texture, but in OpenCL it is part of an image's
// format, so the second mode needs a second image.
#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/place.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <vector>

namespace weft::detail {

using region = std::array<std::size_t, 3>;

inline bool has_format(cl_mem image, cl_image_format format) {
  const auto own = info<cl_image_format>(clGetImageInfo, image, CL_IMAGE_FORMAT);
  return own.image_channel_order == format.image_channel_order &&
         own.image_channel_data_type == format.image_channel_data_type;
}

// Width, height and depth, with 1 for the axes that the image lacks.
inline region region_of(cl_mem image) {
  const auto side = [&](cl_image_info name) {
    return std::max<std::size_t>(1, info<std::size_t>(clGetImageInfo, image, name));
  };
  return {side(CL_IMAGE_WIDTH), side(CL_IMAGE_HEIGHT), side(CL_IMAGE_DEPTH)};
}

inline cl_image_desc describe(cl_mem_object_type type, const region& sides) {
  cl_image_desc description{};
  description.image_type = type;
  description.image_width = sides[0];
  description.image_height = sides[1];
  description.image_depth = sides[2];
  return description;
}

inline void write_image(cl_command_queue queue, cl_mem image, const void* texels) {
  check(clEnqueueWriteImage(queue, image, CL_TRUE, region{}.data(), region_of(image).data(), 0, 0, texels, 0, nullptr,
                            nullptr),
        "clEnqueueWriteImage");
}

inline std::vector<std::byte> read_image(const place& where, cl_mem image) {
  cl_int status = CL_SUCCESS;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // its successor is missing from OpenCL 1.2 devices
  const holder<cl_command_queue> queue(clCreateCommandQueue(where.context, where.device, 0, &status));
#pragma GCC diagnostic pop
  check(status, "clCreateCommandQueue");
  const region sides = region_of(image);
  std::vector<std::byte> texels(sides[0] * sides[1] * sides[2] *
                                info<std::size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
  check(clEnqueueReadImage(queue.get(), image, CL_TRUE, region{}.data(), sides.data(), 0, 0, texels.data(), 0, nullptr,
                           nullptr),
        "clEnqueueReadImage");
  return texels;
}

// The same bits in another format: over the same host memory if the image uses some, and otherwise a copy.
inline holder<cl_mem> create_twin(const place& where, cl_mem image, cl_image_format format) {
  cl_image_desc description =
      describe(info<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE), region_of(image));
  void* const host_memory = info<void*>(clGetMemObjectInfo, image, CL_MEM_HOST_PTR);
  if (!host_memory)
    return create_image(where.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format, description,
                        read_image(where, image).data());
  description.image_row_pitch = info<std::size_t>(clGetImageInfo, image, CL_IMAGE_ROW_PITCH);
  description.image_slice_pitch = info<std::size_t>(clGetImageInfo, image, CL_IMAGE_SLICE_PITCH);
  return create_image(where.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, format, description, host_memory);
}

// What the views of one array share. It holds no image until a view asks for the second read mode.
class twin_images {
 public:
  // `image` is that of any view of the array, here and below.
  holder<cl_mem> in_format(const place& where, cl_mem image, cl_image_format format) {
    if (has_format(image, format)) return retained(image);
    const std::lock_guard lock(mutex_);
    if (!twin_) {
      original_ = retained(image);
      twin_ = create_twin(where, image, format);
    }
    return retained(other_than(image));
  }

  void write(cl_command_queue queue, cl_mem image, const void* texels) {
    const std::lock_guard lock(mutex_);
    write_image(queue, image, texels);
    if (twin_) write_image(queue, other_than(image), texels);
  }

 private:
  cl_mem other_than(cl_mem image) const { return image == twin_.get() ? original_.get() : twin_.get(); }

  std::mutex mutex_;
  holder<cl_mem> original_;
  holder<cl_mem> twin_;
};

}  // namespace weft::detail
