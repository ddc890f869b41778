#include <cstring>
#include <vector>

#include "core/api/dispatch.hpp"
#include "core/api/enqueue.hpp"
#include "core/buffer.hpp"
#include "core/observer.hpp"

namespace weft::api {
namespace {

using NativeFunction = void(CL_CALLBACK*)(void* arguments);

// A copy of the application's argument block, with pointers in place of its buffers' handles.
class NativeCall {
 public:
  NativeCall(NativeFunction function, const void* arguments, size_t bytes)
      : function_(function), original_(arguments), bytes_(bytes), copy_(bytes) {
    if (arguments) std::memcpy(copy_.data(), arguments, bytes);
  }

  void bind(const void* location, Memory* buffer) {
    const size_t offset = reinterpret_cast<uintptr_t>(location) - reinterpret_cast<uintptr_t>(original_);
    if (offset > bytes_ || bytes_ - offset < sizeof(void*))
      fail(CL_INVALID_VALUE, "args_mem_loc holds ", location, ", which is not within args");
    const void* data = buffer ? buffer->data() : nullptr;
    std::memcpy(copy_.data() + offset, &data, sizeof data);
    buffers_.emplace_back(buffer);
  }

  void operator()() const { function_(original_ ? copy_.data() : nullptr); }

 private:
  NativeFunction function_;
  const void* original_;
  size_t bytes_;
  Allocation copy_;  // aligned for any vector type
  std::vector<Ref<Memory>> buffers_;
};

cl_int clEnqueueNativeKernel(cl_command_queue queue, NativeFunction function, void* arguments, size_t argumentBytes,
                             cl_uint bufferCount, const cl_mem* buffers, const void** locations, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    if (!function) fail(CL_INVALID_VALUE, "user_func is NULL");
    if (!arguments != (argumentBytes == 0))
      fail(CL_INVALID_VALUE, "args is ", arguments, " and cb_args is ", argumentBytes, "; pass both or neither");
    if (bufferCount == 0 ? buffers || locations : !buffers || !locations || !arguments)
      fail(CL_INVALID_VALUE, "memory objects need args, mem_list, args_mem_loc and a count; num_mem_objects is ",
           bufferCount);
    NativeCall native(function, arguments, argumentBytes);
    std::vector<Memory*> bound(bufferCount);
    for (cl_uint i = 0; i < bufferCount; ++i) {
      bound[i] = buffers[i] ? &enqueue.use<Buffer>(buffers[i]) : nullptr;
      native.bind(locations[i], bound[i]);
    }
    std::unique_ptr<Command> command = makeHostTask(std::move(native));
    notify(&Observer::wrapNativeKernel, command, bound);
    enqueue.submit(CL_COMMAND_NATIVE_KERNEL, std::move(command));
  });
}

}  // namespace

void addNativeKernelCalls(cl_icd_dispatch& table) { table.clEnqueueNativeKernel = clEnqueueNativeKernel; }

}  // namespace weft::api
