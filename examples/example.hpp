// What the examples share: a device to run on, and a main() that reports errors.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <CL/weft_texture.hpp>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

struct Example {
  cl::Program build(const std::string& source, const std::string& options = "") const {
    cl::Program program(context, source);
    program.build(("-I \"" WEFT_INCLUDE_DIR "\" " + options).c_str());
    return program;
  }

  template <class T>
  cl::Buffer upload(std::vector<T>& data) const {
    return {context, CL_MEM_COPY_HOST_PTR, data.size() * sizeof(T), data.data()};
  }

  template <class T>
  std::vector<T> download(const cl::Buffer& buffer) const {
    std::vector<T> data(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, data.size() * sizeof(T), data.data());
    return data;
  }

  cl::Context context{CL_DEVICE_TYPE_ALL};
  cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().front();
  cl::CommandQueue queue{context, device};
};

// `body` returns whether the device's answer was right.
inline int runExample(const std::function<bool(const Example&)>& body) {
  try {
    if (body(Example())) return 0;
    std::fputs("The device's answer differs from the host's.\n", stderr);
  } catch (const cl::BuildError& error) {
    for (const auto& [device, log] : error.getBuildLog()) std::fputs(log.c_str(), stderr);
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "%s failed with OpenCL error %d\n", error.what(), error.err());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
