#include "support/session.hpp"

#include <stdexcept>

namespace weft::test {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
}

std::string buildLog(cl_program program, cl_device_id device) {
  size_t size = 0;
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size), "clGetProgramBuildInfo");
  std::string log(size, '\0');
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
  log.pop_back();
  return log;
}

Session::Session() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
  cl_int status = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  queue_.reset(clCreateCommandQueue(context(), device_, 0, &status));
  check(status, "clCreateCommandQueue");
}

Owned<cl_program> Session::build(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(source.starts_with("\x03\x02\x23\x07")
                                ? clCreateProgramWithIL(context(), text, source.size(), &status)
                                : clCreateProgramWithSource(context(), 1, &text, nullptr, &status));
  check(status, "making a program");
  status = clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS)
    throw std::runtime_error("clBuildProgram returned " + std::to_string(status) + "\n" +
                             buildLog(program.get(), device_));
  return program;
}

Owned<cl_kernel> Session::kernel(const Owned<cl_program>& program, const std::string& name) {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(clCreateKernel(program.get(), name.c_str(), &status));
  check(status, "clCreateKernel");
  return kernel;
}

Owned<cl_mem> Session::buffer(const void* data, size_t bytes) const {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> memory(clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data), &status));
  check(status, "clCreateBuffer");
  return memory;
}

void Session::bindBytes(Launch& launch, const void* value, size_t bytes) {
  check(clSetKernelArg(launch.kernel, launch.nextArg++, bytes, value), "clSetKernelArg");
}

void Session::bindBuffer(Launch& launch, const void* data, size_t bytes, void* readBackTo) const {
  launch.buffers.push_back({buffer(data, bytes), readBackTo, bytes});
  bind(launch, launch.buffers.back().memory);
}

void Session::finish(const Launch& launch, const Range& range) const {
  const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  cl_event done = nullptr;
  check(clEnqueueNDRangeKernel(queue(), launch.kernel, range.global.size(), orNull(range.offset), range.global.data(),
                               orNull(range.local), 0, nullptr, &done),
        "clEnqueueNDRangeKernel");
  const Owned<cl_event> owner(done);
  check(clWaitForEvents(1, &done), "clWaitForEvents");
  for (const Staged& staged : launch.buffers) {
    if (!staged.readBackTo) continue;
    check(clEnqueueReadBuffer(queue(), staged.memory.get(), CL_TRUE, 0, staged.bytes, staged.readBackTo, 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
  }
}

}  // namespace weft::test
