#pragma once

#include <CL/weft/handles.hpp>
#include <concepts>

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

}  // namespace weft
