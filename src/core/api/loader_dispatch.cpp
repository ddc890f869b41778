// Version 2 of cl_khr_icd. Such a loader asks for each entry point by name and keeps a table of its own, which it finds
// through the second word of every handle. An older loader goes on using the first, and never calls the tagged slots.
#include <algorithm>
#include <cstring>
#include <ranges>

#include "abi/newer_headers.hpp"
#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/platform.hpp"

namespace weft::api {
namespace {

constexpr std::string_view kSlotNames =
    "clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clCreateContextFromType "
    "clRetainContext clReleaseContext clGetContextInfo clCreateCommandQueue clRetainCommandQueue "
    "clReleaseCommandQueue clGetCommandQueueInfo clSetCommandQueueProperty clCreateBuffer clCreateImage2D "
    "clCreateImage3D clRetainMemObject clReleaseMemObject clGetSupportedImageFormats clGetMemObjectInfo "
    "clGetImageInfo clCreateSampler clRetainSampler clReleaseSampler clGetSamplerInfo clCreateProgramWithSource "
    "clCreateProgramWithBinary clRetainProgram clReleaseProgram clBuildProgram clUnloadCompiler clGetProgramInfo "
    "clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram clRetainKernel clReleaseKernel clSetKernelArg "
    "clGetKernelInfo clGetKernelWorkGroupInfo clWaitForEvents clGetEventInfo clRetainEvent clReleaseEvent "
    "clGetEventProfilingInfo clFlush clFinish clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer "
    "clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage "
    "clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueNDRangeKernel clEnqueueTask "
    "clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier clGetExtensionFunctionAddress "
    "clCreateFromGLBuffer clCreateFromGLTexture2D clCreateFromGLTexture3D clCreateFromGLRenderbuffer "
    "clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR "
    "clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR "
    "clCreateFromD3D10Texture3DKHR clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR clSetEventCallback "
    "clCreateSubBuffer clSetMemObjectDestructorCallback clCreateUserEvent clSetUserEventStatus "
    "clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect clCreateSubDevicesEXT clRetainDeviceEXT "
    "clReleaseDeviceEXT clCreateEventFromGLsyncKHR clCreateSubDevices clRetainDevice clReleaseDevice clCreateImage "
    "clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram clUnloadPlatformCompiler clGetKernelArgInfo "
    "clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects clEnqueueMarkerWithWaitList "
    "clEnqueueBarrierWithWaitList clGetExtensionFunctionAddressForPlatform clCreateFromGLTexture "
    "clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR "
    "clCreateFromD3D11Texture3DKHR clCreateFromDX9MediaSurfaceKHR clEnqueueAcquireD3D11ObjectsKHR "
    "clEnqueueReleaseD3D11ObjectsKHR clGetDeviceIDsFromDX9MediaAdapterKHR clEnqueueAcquireDX9MediaSurfacesKHR "
    "clEnqueueReleaseDX9MediaSurfacesKHR clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR "
    "clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR clCreateCommandQueueWithProperties clCreatePipe "
    "clGetPipeInfo clSVMAlloc clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap "
    "clEnqueueSVMUnmap clCreateSamplerWithProperties clSetKernelArgSVMPointer clSetKernelExecInfo "
    "clGetKernelSubGroupInfoKHR clCloneKernel clCreateProgramWithIL clEnqueueSVMMigrateMem clGetDeviceAndHostTimer "
    "clGetHostTimer clGetKernelSubGroupInfo clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback "
    "clSetProgramSpecializationConstant clCreateBufferWithProperties clCreateImageWithProperties "
    "clSetContextDestructorCallback clGetKernelSuggestedLocalWorkSize ";
static_assert(std::ranges::count(kSlotNames, ' ') ==
              offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void*) + 2);

void* functionNamed(std::string_view name) {
  const auto* slot = reinterpret_cast<const std::byte*>(&dispatchTable);
  for (const auto candidate : std::views::split(kSlotNames, ' ')) {
    if (!name.empty() && std::ranges::equal(candidate, name)) {
      void* function = nullptr;
      std::memcpy(static_cast<void*>(&function), slot, sizeof function);
      return reinterpret_cast<intptr_t>(function) == CL_ICD2_TAG_KHR ? nullptr : function;
    }
    slot += sizeof(void*);
  }
  return nullptr;
}

}  // namespace

void* clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char* name) {
  return isLive<Platform>(platform) && name ? functionNamed(name) : nullptr;
}

cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id handle, void* data) {
  return apiCall([&](Call&) {
    Platform& platform = checked<Platform>(handle);
    loaderData = platform.dispatchData = platform.device().dispatchData = data;
  });
}

void tagForLoaderDispatch(cl_icd_dispatch& table) {
  const intptr_t tag = CL_ICD2_TAG_KHR;
  std::memcpy(static_cast<void*>(&table.clGetPlatformIDs), &tag, sizeof tag);
  std::memcpy(static_cast<void*>(&table.clUnloadCompiler), &tag, sizeof tag);
}

}  // namespace weft::api
