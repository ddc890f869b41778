#include "cli/own_platform.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <stdexcept>

#include "cli/installation.hpp"

namespace weft::cli {
namespace {

cl_platform_id loadPlatform() {
  void* library = dlopen(libraryPath().c_str(), RTLD_NOW);
  void* listPlatforms = library ? dlsym(library, "clIcdGetPlatformIDsKHR") : nullptr;
  if (!listPlatforms) throw std::runtime_error(dlerror());
  cl_platform_id platform = nullptr;
  if (reinterpret_cast<decltype(&clGetPlatformIDs)>(listPlatforms)(1, &platform, nullptr) != CL_SUCCESS)
    throw std::runtime_error(libraryPath() + " offers no platform");
  return platform;
}

template <auto kSlot, class Function>
struct Forwarder;

template <auto kSlot, class Result, class... Parameters>
struct Forwarder<kSlot, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch**>(ownPlatform());
    return (table->*kSlot)(arguments...);
  }
};

}  // namespace

cl_platform_id ownPlatform() {
  static const cl_platform_id platform = loadPlatform();
  return platform;
}

}  // namespace weft::cli

// An indirect function can be defined without spelling out its parameters. The linker names any that is missing here.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared.
#define FORWARD(name)                                                                  \
  extern "C" [[clang::disable_sanitizer_instrumentation]] auto* forwarderOf_##name() { \
    return weft::cli::Forwarder<&cl_icd_dispatch::name, decltype(name)>::call;         \
  }                                                                                    \
  extern "C" [[gnu::ifunc("forwarderOf_" #name)]] decltype(name) name;
// NOLINTEND(bugprone-macro-parentheses)

FORWARD(clBuildProgram)
FORWARD(clCreateBuffer)
FORWARD(clCreateCommandQueue)
FORWARD(clCreateContext)
FORWARD(clCreateImage)
FORWARD(clCreateKernel)
FORWARD(clCreateProgramWithBinary)
FORWARD(clCreateProgramWithSource)
FORWARD(clCreateSampler)
FORWARD(clCreateSubBuffer)
FORWARD(clEnqueueMapImage)
FORWARD(clEnqueueNDRangeKernel)
FORWARD(clEnqueueReadBuffer)
FORWARD(clEnqueueReadImage)
FORWARD(clEnqueueSVMMemcpy)
FORWARD(clEnqueueUnmapMemObject)
FORWARD(clEnqueueWriteImage)
FORWARD(clFinish)
FORWARD(clGetContextInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clGetDeviceInfo)
FORWARD(clGetEventProfilingInfo)
FORWARD(clGetExtensionFunctionAddressForPlatform)
FORWARD(clGetImageInfo)
FORWARD(clGetKernelArgInfo)
FORWARD(clGetPlatformInfo)
FORWARD(clGetProgramBuildInfo)
FORWARD(clGetProgramInfo)
FORWARD(clReleaseCommandQueue)
FORWARD(clReleaseContext)
FORWARD(clReleaseDevice)
FORWARD(clReleaseEvent)
FORWARD(clReleaseKernel)
FORWARD(clReleaseMemObject)
FORWARD(clReleaseProgram)
FORWARD(clReleaseSampler)
FORWARD(clRetainCommandQueue)
FORWARD(clRetainContext)
FORWARD(clRetainDevice)
FORWARD(clRetainKernel)
FORWARD(clRetainMemObject)
FORWARD(clSVMAlloc)
FORWARD(clSVMFree)
FORWARD(clSetKernelArg)
FORWARD(clSetKernelArgSVMPointer)
FORWARD(clSetKernelExecInfo)
FORWARD(clWaitForEvents)
