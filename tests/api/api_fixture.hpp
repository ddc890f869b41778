#pragma once

#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "support/session.hpp"

namespace weft::test {

// One clGet*Info call. Use listOf for answers of any length.
template <class T, class Query, class Handle>
T info(Query query, Handle handle, cl_uint parameter) {
  T value{};
  size_t size = 0;
  check(query(handle, parameter, sizeof value, &value, &size), "a query");
  EXPECT_EQ(size, sizeof value) << "parameter " << std::hex << parameter;
  return value;
}

template <class T, class Query, class Handle>
std::vector<T> listOf(Query query, Handle handle, cl_uint parameter) {
  size_t size = 0;
  check(query(handle, parameter, 0, nullptr, &size), "a query");
  std::vector<T> values(size / sizeof(T));
  check(query(handle, parameter, size, values.data(), nullptr), "a query");
  return values;
}

// The status of a call that creates an object, for calls that are expected to fail.
template <class Create, class... Args>
cl_int refusalOf(Create create, Args... args) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(create(args..., &status), nullptr);
  return status;
}

template <class Create, class... Args>
auto create(Create function, Args... args) {
  cl_int status = CL_INVALID_VALUE;
  const auto handle = function(args..., &status);
  check(status, "a creation");
  return Owned<std::remove_const_t<decltype(handle)>>(handle);
}

inline cl_int statusOf(const Owned<cl_event>& event) {
  return info<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline cl_int waitFor(const Owned<cl_event>& event) {
  cl_event handle = event.get();
  return clWaitForEvents(1, &handle);
}

// Polls without calling OpenCL. The limit only turns a hang into a failure.
inline bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 60000 && !condition(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

class ApiTest : public testing::Test, public Session {
 protected:
  using Task = std::function<void()>;
  using Events = std::vector<cl_event>;

  cl_platform_id platform() const { return info<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM); }
  Owned<cl_event> userEvent() const { return create(clCreateUserEvent, context()); }
  Owned<cl_command_queue> newQueue(cl_command_queue_properties properties) const {
    return create(clCreateCommandQueue, context(), device(), properties);
  }

  // Queues `task` as a native kernel.
  Owned<cl_event> enqueueTask(cl_command_queue queue, Task task, const Events& after = {}) {
    Task* pointer = &tasks_.emplace_back(std::move(task));
    const auto call = [](void* arguments) { (**static_cast<Task**>(arguments))(); };
    cl_event event = nullptr;
    check(clEnqueueNativeKernel(queue, call, &pointer, sizeof pointer, 0, nullptr, nullptr, after.size(),
                                after.empty() ? nullptr : after.data(), &event));
    return Owned<cl_event>(event);
  }

 private:
  std::list<Task> tasks_;
};

}  // namespace weft::test
