// Making images and asking about them. image_transfer.cpp has their commands.
#include "core/image.hpp"

#include <algorithm>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/query.hpp"
#include "core/buffer.hpp"

namespace weft::api {
namespace {

Context& imageOwner(Call& call, cl_context handle) {
  Context& context = call.reportTo(checked<Context>(handle));
  context.requireImageSupport();
  return context;
}

cl_mem createOverBuffer(Context& context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& description, const void* hostPointer) {
  if (description.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER && description.image_type != CL_MEM_OBJECT_IMAGE2D)
    fail(CL_INVALID_IMAGE_DESCRIPTOR, "only a 1D image buffer or a 2D image can be made from a buffer");
  Buffer& buffer = checked<Buffer>(description.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  if (&buffer.context() != &context) fail(CL_INVALID_IMAGE_DESCRIPTOR, "the buffer belongs to another context");
  const cl_mem_flags inherited = inheritedMemoryFlags(flags, buffer);
  if (hostPointer) fail(CL_INVALID_HOST_PTR, "an image made from a buffer takes no host pointer");
  const ImageLayout layout = parseImageLayout(format, description, false, CL_INVALID_IMAGE_DESCRIPTOR);
  return makeRef<Image>(buffer, inherited, layout).detach();
}

cl_mem create(Context& context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc& description,
              void* hostPointer, cl_int descriptionError) {
  const cl_mem_flags ownFlags = checkedMemoryFlags(flags, hostPointer);
  const ImageLayout layout = parseImageLayout(format, description, hostPointer != nullptr, descriptionError);
  return makeRef<Image>(context, ownFlags, layout, hostPointer).detach();
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    if (!description) fail(CL_INVALID_IMAGE_DESCRIPTOR, "the image description is null");
    if (description->buffer || description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      return createOverBuffer(owner, flags, format, *description, hostPointer);
    return create(owner, flags, format, *description, hostPointer, CL_INVALID_IMAGE_DESCRIPTOR);
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
    return create(owner, flags, format, description, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    if (depth <= 1) fail(CL_INVALID_IMAGE_SIZE, "this call needs a depth above 1; clCreateImage takes a depth of 1");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
    return create(owner, flags, format, description, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type imageType,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return apiCall([&](Call& call) {
    call.reportTo(checked<Context>(context));
    validateMemoryFlags(flags);
    if (!findImageKind(imageType)) fail(CL_INVALID_VALUE, Hex{imageType}, " is not an image type");
    if (formats && capacity == 0) fail(CL_INVALID_VALUE, "there is a list to fill, but num_entries is 0");
    const std::vector<cl_image_format> supported = supportedImageFormats(imageType);
    if (formats) std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count) *count = supported.size();
  });
}

size_t sizeAlong(const ImageLayout& layout, unsigned axis) {
  return axis < layout.kind.dimensions ? layout.size[axis] : 0;
}

size_t layerCount(const ImageLayout& layout) { return layout.kind.layered ? layout.size[layout.kind.dimensions] : 0; }

constexpr Query<Image> kImageQueries[] = {
    query<cl_image_format>(CL_IMAGE_FORMAT, [](const Image& i) { return i.format().id(); }),
    query<size_t>(CL_IMAGE_ELEMENT_SIZE, [](const Image& i) { return i.format().texelBytes(); }),
    query<size_t>(CL_IMAGE_ROW_PITCH, [](const Image& i) { return i.layout().pitches.row; }),
    query<size_t>(CL_IMAGE_SLICE_PITCH, [](const Image& i) { return i.layout().reportedSlicePitch(); }),
    query<size_t>(CL_IMAGE_WIDTH, [](const Image& i) { return sizeAlong(i.layout(), 0); }),
    query<size_t>(CL_IMAGE_HEIGHT, [](const Image& i) { return sizeAlong(i.layout(), 1); }),
    query<size_t>(CL_IMAGE_DEPTH, [](const Image& i) { return sizeAlong(i.layout(), 2); }),
    query<size_t>(CL_IMAGE_ARRAY_SIZE, [](const Image& i) { return layerCount(i.layout()); }),
    query<cl_mem>(CL_IMAGE_BUFFER, [](const Image& i) { return i.parent() ? i.parent()->handle() : nullptr; }),
    query<cl_uint>(CL_IMAGE_NUM_MIP_LEVELS,
                   [](const Image& i) { return i.layout().levelCount > 1 ? i.layout().levelCount : 0; }),
    constant<cl_uint, 0>(CL_IMAGE_NUM_SAMPLES),
};

cl_int clGetImageInfo(cl_mem image, cl_image_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kImageQueries, call.reportTo(checked<Image>(image)), parameter, {size, value, sizeReturned});
  });
}

}  // namespace

void addImageCalls(cl_icd_dispatch& table) {
  table.clCreateImage = clCreateImage;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
  table.clGetImageInfo = clGetImageInfo;
}

}  // namespace weft::api
