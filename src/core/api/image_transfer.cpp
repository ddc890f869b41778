// The commands that read, write, copy, fill and map images.
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/buffer.hpp"
#include "core/image.hpp"

namespace weft::api {
namespace {

Strided checkedHostRegion(const Image& image, const ImageRegion& texels, Pitches given, const void* pointer) {
  const ImageLayout& layout = image.layout();
  if (!pointer) fail(CL_INVALID_VALUE, "the host pointer is null");
  if (given.slice != 0 && !layout.kind.hasSlices())
    fail(CL_INVALID_VALUE, "a ", layout.kind.name, " has no slices, so the slice pitch must be 0, not ", given.slice);
  const Pitches pitches = layout.checkedPitches(texels.size, given, CL_INVALID_VALUE);
  return hostRegion(pointer, layout.rowStride(pitches), pitches.slice);
}

// A buffer holds an image's texels with no padding.
Strided checkedBufferRegion(Buffer& buffer, size_t offset, const Image& image, const Size3& extent) {
  if (image.buffer() == &buffer) fail(CL_INVALID_MEM_OBJECT, "the image was made from this same buffer");
  const size_t sliceBytes = extent[0] * extent[1];
  buffer.requireRange(offset, sliceBytes * extent[2]);
  return {buffer.data() + offset, extent[0], sliceBytes, &buffer};
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& image = enqueue.use<Image>(handle);
    image.requireHostRead();
    const ImageRegion texels = image.checkedRegion(origin, region);
    const Strided host = checkedHostRegion(image, texels, {rowPitch, slicePitch}, pointer);
    enqueue.submit(CL_COMMAND_READ_IMAGE, enqueue.device().makeCopy(host, image.locate(texels), image.extent(texels)),
                   blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& image = enqueue.use<Image>(handle);
    image.requireHostWrite();
    const ImageRegion texels = image.checkedRegion(origin, region);
    const Strided host = checkedHostRegion(image, texels, {rowPitch, slicePitch}, pointer);
    enqueue.submit(CL_COMMAND_WRITE_IMAGE, enqueue.device().makeCopy(image.locate(texels), host, image.extent(texels)),
                   blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
                          const size_t* targetOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& source = enqueue.use<Image>(sourceHandle);
    Image& target = enqueue.use<Image>(targetHandle);
    const ImageFormat& had = source.format();
    const ImageFormat& wanted = target.format();
    if (had.order.id != wanted.order.id || had.type.id != wanted.type.id)
      fail(CL_IMAGE_FORMAT_MISMATCH, "a copy cannot convert ", had.order.name, ' ', had.type.name, " to ",
           wanted.order.name, ' ', wanted.type.name, "; use a kernel");
    const ImageRegion from = source.checkedRegion(sourceOrigin, region);
    const ImageRegion to = target.checkedRegion(targetOrigin, region);
    if (&source == &target && from.overlaps(to))
      fail(CL_MEM_COPY_OVERLAP, "the regions of size ", from.size, " at ", from.origin, " and ", to.origin, " overlap");
    enqueue.submit(CL_COMMAND_COPY_IMAGE,
                   enqueue.device().makeCopy(target.locate(to), source.locate(from), source.extent(from)));
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem imageHandle, cl_mem bufferHandle, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& image = enqueue.use<Image>(imageHandle);
    Buffer& buffer = enqueue.use<Buffer>(bufferHandle);
    const ImageRegion texels = image.checkedRegion(origin, region);
    const Size3 extent = image.extent(texels);
    const Strided target = checkedBufferRegion(buffer, offset, image, extent);
    enqueue.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER, enqueue.device().makeCopy(target, image.locate(texels), extent));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem bufferHandle, cl_mem imageHandle, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Buffer& buffer = enqueue.use<Buffer>(bufferHandle);
    Image& image = enqueue.use<Image>(imageHandle);
    const ImageRegion texels = image.checkedRegion(origin, region);
    const Size3 extent = image.extent(texels);
    const Strided source = checkedBufferRegion(buffer, offset, image, extent);
    enqueue.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE, enqueue.device().makeCopy(image.locate(texels), source, extent));
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& image = enqueue.use<Image>(handle);
    if (!color) fail(CL_INVALID_VALUE, "the fill colour is null");
    const ImageRegion texels = image.checkedRegion(origin, region);
    const TexelBytes texel = image.format().pack(color);
    const std::span pattern(texel.data(), image.format().texelBytes());
    enqueue.submit(CL_COMMAND_FILL_IMAGE,
                   enqueue.device().makeFill(image.locate(texels), image.extent(texels), pattern));
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Image& image = enqueue.use<Image>(handle);
    image.requireMappable(flags);
    const ImageRegion texels = image.checkedRegion(origin, region);
    const ImageLayout level = image.layout().level(texels.level);
    if (!rowPitch) fail(CL_INVALID_VALUE, "image_row_pitch is null");
    if (!slicePitch && level.kind.hasSlices())
      fail(CL_INVALID_VALUE, "image_slice_pitch is null, and a ", level.kind.name, " has slices");
    *rowPitch = level.pitches.row;
    if (slicePitch) *slicePitch = level.reportedSlicePitch();
    return enqueue.submitMap(CL_COMMAND_MAP_IMAGE, image.locate(texels), image.extent(texels), flags, blocking);
  });
}

}  // namespace

void addImageTransferCalls(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clEnqueueMapImage = clEnqueueMapImage;
}

}  // namespace weft::api
