#include "cli/opencl.hpp"

#include <CL/cl_weft.h>

#include <mutex>

#include "cli/own_platform.hpp"
#include "core/error.hpp"

namespace weft::cli {
namespace {

// The last thing that the context's callback was told.
struct LastReason {
  static void keep(const char* reason, const void* /*data*/, size_t /*bytes*/, void* destination) {
    auto& last = *static_cast<LastReason*>(destination);
    const std::lock_guard lock(last.mutex);
    last.text = reason;
  }

  std::mutex mutex;
  std::string text;
};

}  // namespace

cl::Sampler Session::makeSampler(std::vector<cl_ulong> properties) const {
  constexpr const char* kCall = "clCreateSamplerWithPropertiesWEFT";
  const auto create = reinterpret_cast<clCreateSamplerWithPropertiesWEFT_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), kCall));
  properties.push_back(0);
  cl_int status = CL_SUCCESS;
  cl::Sampler sampler(create(context(), properties.data(), &status));
  if (status != CL_SUCCESS) throw cl::Error(status, kCall);
  return sampler;
}

void withWeft(const std::function<void(const Session&)>& work) {
  static LastReason reason;
  try {
    Session session{cl::Platform(ownPlatform())};
    std::vector<cl::Device> devices;
    session.platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    session.device = devices.at(0);
    session.context = cl::Context(session.device, nullptr, LastReason::keep, &reason);
    session.queue = cl::CommandQueue(session.context, CL_QUEUE_PROFILING_ENABLE);
    work(session);
  } catch (const cl::Error& error) {
    const std::lock_guard lock(reason.mutex);
    throw std::runtime_error(reason.text.empty() ? concat(error.what(), ": ", errorName(error.err())) : reason.text);
  }
}

}  // namespace weft::cli
