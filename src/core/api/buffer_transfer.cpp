// The commands that read, write, copy, fill and map buffers.

#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/buffer.hpp"
#include "core/byte_region.hpp"
#include "core/transfer.hpp"

namespace weft::api {
namespace {

Strided inBuffer(Buffer& buffer, const ByteRegion& part) {
  buffer.requireRange(part.offset, part.span());
  return {buffer.data() + part.offset, part.rowPitch, part.slicePitch, &buffer};
}

Strided inHost(const void* pointer, const ByteRegion& part) {
  if (!pointer) fail(CL_INVALID_VALUE, "ptr is NULL");
  return hostRegion(static_cast<const std::byte*>(pointer) + part.offset, part.rowPitch, part.slicePitch);
}

std::unique_ptr<Command> makeRead(const Enqueue& enqueue, cl_mem handle, const ByteRegion& part, void* pointer,
                                  const ByteRegion& hostSide) {
  Buffer& buffer = enqueue.use<Buffer>(handle);
  Strided from = inBuffer(buffer, part);
  Strided to = inHost(pointer, hostSide);
  buffer.requireHostRead();
  return enqueue.device().makeCopy(std::move(to), std::move(from), part.extent);
}

std::unique_ptr<Command> makeWrite(const Enqueue& enqueue, cl_mem handle, const ByteRegion& part, const void* pointer,
                                   const ByteRegion& hostSide) {
  Buffer& buffer = enqueue.use<Buffer>(handle);
  Strided to = inBuffer(buffer, part);
  Strided from = inHost(pointer, hostSide);
  buffer.requireHostWrite();
  return enqueue.device().makeCopy(std::move(to), std::move(from), part.extent);
}

const Memory* storageOf(const Memory& buffer) { return buffer.parent() ? buffer.parent() : &buffer; }

std::unique_ptr<Command> makeCopy(const Enqueue& enqueue, cl_mem sourceHandle, ByteRegion fromRegion,
                                  cl_mem targetHandle, ByteRegion toRegion) {
  Buffer& source = enqueue.use<Buffer>(sourceHandle);
  Buffer& target = enqueue.use<Buffer>(targetHandle);
  Strided from = inBuffer(source, fromRegion);
  Strided to = inBuffer(target, toRegion);
  fromRegion.offset += source.offset();
  toRegion.offset += target.offset();
  if (storageOf(source) == storageOf(target) && fromRegion.overlaps(toRegion))
    fail(CL_MEM_COPY_OVERLAP, "the source and the destination overlap; copy through a second buffer");
  return enqueue.device().makeCopy(std::move(to), std::move(from), toRegion.extent);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_READ_BUFFER,
                   makeRead(enqueue, buffer, ByteRegion::linear(offset, size), pointer, ByteRegion::linear(0, size)),
                   blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_WRITE_BUFFER,
                   makeWrite(enqueue, buffer, ByteRegion::linear(offset, size), pointer, ByteRegion::linear(0, size)),
                   blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                           size_t targetOffset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_COPY_BUFFER, makeCopy(enqueue, source, ByteRegion::linear(sourceOffset, size), target,
                                                    ByteRegion::linear(targetOffset, size)));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const ByteRegion part = ByteRegion::rectangular(origin, region, rowPitch, slicePitch);
    const ByteRegion hostSide = ByteRegion::rectangular(hostOrigin, region, hostRowPitch, hostSlicePitch);
    enqueue.submit(CL_COMMAND_READ_BUFFER_RECT, makeRead(enqueue, buffer, part, pointer, hostSide), blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* pointer, cl_uint waitCount,
                                const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const ByteRegion part = ByteRegion::rectangular(origin, region, rowPitch, slicePitch);
    const ByteRegion hostSide = ByteRegion::rectangular(hostOrigin, region, hostRowPitch, hostSlicePitch);
    enqueue.submit(CL_COMMAND_WRITE_BUFFER_RECT, makeWrite(enqueue, buffer, part, pointer, hostSide), blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                               const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const ByteRegion from = ByteRegion::rectangular(sourceOrigin, region, sourceRowPitch, sourceSlicePitch);
    const ByteRegion to = ByteRegion::rectangular(targetOrigin, region, targetRowPitch, targetSlicePitch);
    if (&enqueue.use<Buffer>(source) == &enqueue.use<Buffer>(target) && from.rowPitch != to.rowPitch &&
        from.slicePitch != to.slicePitch)
      fail(CL_INVALID_VALUE, "within one buffer, the source and the destination need the same row or slice pitch");
    enqueue.submit(CL_COMMAND_COPY_BUFFER_RECT, makeCopy(enqueue, source, from, target, to));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const ByteRegion part = ByteRegion::linear(offset, size);
    Strided to = inBuffer(enqueue.use<Buffer>(handle), part);
    const std::span<const std::byte> bytes = checkedPattern(pattern, patternSize, offset, size);
    enqueue.submit(CL_COMMAND_FILL_BUFFER, enqueue.device().makeFill(std::move(to), part.extent, bytes));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* status) {
  return apiCall(status, [&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    Buffer& buffer = enqueue.use<Buffer>(handle);
    if (size == 0) fail(CL_INVALID_VALUE, "a mapping cannot have 0 bytes");
    const ByteRegion part = ByteRegion::linear(offset, size);
    const Strided mapped = inBuffer(buffer, part);
    buffer.requireMappable(flags);
    return enqueue.submitMap(CL_COMMAND_MAP_BUFFER, mapped, part.extent, flags, blocking);
  });
}

}  // namespace

void addBufferTransferCalls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
}

}  // namespace weft::api
