// Making images and asking about them. image_transfer.cpp has their commands.
#include "core/image.hpp"

#include <algorithm>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/query.hpp"
#include "core/api/version_gate.hpp"

namespace weft::api {
namespace {

Context& imageOwner(Call& call, cl_context handle) {
  Context& context = call.reportTo(checked<Context>(handle));
  context.requireImageSupport();
  return context;
}

DescriptionErrors errorsOf(const cl_image_desc& description) {
  if (!deviceHas(kImageErrors)) return {};
  return {.empty = CL_INVALID_IMAGE_SIZE,
          .splitTexel = description.buffer ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR : CL_INVALID_IMAGE_DESCRIPTOR};
}

ImageLayout layoutOverBuffer(const cl_image_format* format, const cl_image_desc& description) {
  if (description.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER && description.image_type != CL_MEM_OBJECT_IMAGE2D)
    requireVersionOf(kAnyImageOverBuffer, CL_INVALID_IMAGE_DESCRIPTOR);
  return parseImageLayout(format, description, false, errorsOf(description));
}

ImageLayout layoutOverImage(const cl_image_format* format, const cl_image_desc& description, ImageLayout layout) {
  requireVersionOf(kImageOverImage, CL_INVALID_IMAGE_DESCRIPTOR);
  if (description.image_type != CL_MEM_OBJECT_IMAGE2D || layout.kind.id != CL_MEM_OBJECT_IMAGE2D)
    fail(CL_INVALID_IMAGE_DESCRIPTOR, "only a 2D image can be made from an image, which must be 2D too; this one is a ",
         layout.kind.name, " and the type is ", Hex{description.image_type});
  const ImageFormat view = parseImageFormat(format, layout.kind.id);
  if (!mayView(view, layout.format))
    fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "an image of ", view.order.name, ' ', view.type.name,
         " cannot be made from one of ", layout.format.order.name, ' ', layout.format.type.name,
         "; keep the type, and change between sRGB and linear or from CL_R to CL_DEPTH");
  if (Size3{description.image_width, description.image_height, 1} != layout.size ||
      (description.image_row_pitch != 0 && description.image_row_pitch != layout.pitches.row) ||
      std::max(description.num_mip_levels, 1U) != layout.levelCount || description.num_samples != 0)
    fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the description must match the other image's: size ", layout.size,
         ", row pitch ", layout.pitches.row, " or 0, ", layout.levelCount, " mip levels and no samples");
  layout.format = view;
  return layout;
}

cl_mem createView(Context& context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc& description,
                  const void* hostPointer) {
  Memory& parent = checked<Memory>(description.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  if (&parent.context() != &context) fail(CL_INVALID_IMAGE_DESCRIPTOR, "the memory object belongs to another context");
  const cl_mem_flags inherited = inheritedMemoryFlags(flags, parent);
  if (hostPointer) fail(CL_INVALID_HOST_PTR, "an image made from a memory object takes no host pointer");
  const ImageLayout layout = parent.isBuffer()
                                 ? layoutOverBuffer(format, description)
                                 : layoutOverImage(format, description, static_cast<Image&>(parent).layout());
  return makeRef<Image>(parent, inherited, layout).detach();
}

cl_mem create(Context& context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc& description,
              void* hostPointer, DescriptionErrors errors) {
  const cl_mem_flags ownFlags = checkedMemoryFlags(flags, hostPointer);
  const ImageLayout layout = parseImageLayout(format, description, hostPointer != nullptr, errors);
  return makeRef<Image>(context, ownFlags, layout, hostPointer).detach();
}

cl_mem createDescribed(Context& owner, cl_mem_flags flags, const cl_image_format* format,
                       const cl_image_desc* description, void* hostPointer) {
  if (!description) fail(CL_INVALID_IMAGE_DESCRIPTOR, "the image description is null");
  if (description->buffer || description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return createView(owner, flags, format, *description, hostPointer);
  return create(owner, flags, format, *description, hostPointer, errorsOf(*description));
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    return createDescribed(imageOwner(call, context), flags, format, description, hostPointer);
  });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* hostPointer,
                                   cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    std::vector<cl_mem_properties> kept = checkedMemoryProperties(properties);
    cl_mem image = createDescribed(owner, flags, format, description, hostPointer);
    checked<Memory>(image).setProperties(std::move(kept));
    return image;
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
    return create(owner, flags, format, description, hostPointer, {CL_INVALID_IMAGE_SIZE});
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* status) {
  return apiCall(status, [&](Call& call) {
    Context& owner = imageOwner(call, context);
    if (depth <= 1) fail(CL_INVALID_IMAGE_SIZE, "this call needs a depth above 1; clCreateImage takes a depth of 1");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
    return create(owner, flags, format, description, hostPointer, {CL_INVALID_IMAGE_SIZE});
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type imageType,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return apiCall([&](Call& call) {
    call.reportTo(checked<Context>(context));
    validateImageQueryFlags(flags);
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
    query<cl_mem>(CL_IMAGE_BUFFER, [](const Image& i) { return i.buffer() ? i.buffer()->handle() : nullptr; }),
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
  table.clCreateImageWithProperties = clCreateImageWithProperties;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
  table.clGetImageInfo = clGetImageInfo;
}

}  // namespace weft::api
