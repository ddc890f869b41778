#include "cli/opencl.hpp"

#include <CL/cl_weft.h>
#include <dlfcn.h>

#include <mutex>

#include "cli/installation.hpp"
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

cl::Platform findWeft() {
  selectWeft();
  for (const cl::Platform& platform : listPlatforms())
    if (platform.getInfo<CL_PLATFORM_NAME>() == "Weft") return platform;
  // The loader keeps quiet about a library that it cannot open.
  throw std::runtime_error(dlopen(libraryPath().c_str(), RTLD_NOW) ? "the ICD loader does not accept " + libraryPath()
                                                                   : dlerror());
}

}  // namespace

std::vector<cl::Platform> listPlatforms() {
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;
  // The loader calls it an error if there is no platform at all.
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  return platforms;
}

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
    Session session{findWeft()};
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
