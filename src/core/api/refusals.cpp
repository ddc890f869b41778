// Slots for what Weft does not have. The loader jumps through them unchecked, so each must refuse by itself.
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/version_gate.hpp"
#include "core/kernel.hpp"
#include "core/memory.hpp"
#include "core/queue.hpp"

namespace weft::api {
namespace {

constexpr char kNoPipes[] = "Weft has no pipes, as CL_DEVICE_PIPE_SUPPORT says; use buffers";
constexpr char kNoDeviceQueues[] = "Weft has no device-side queues, as CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES says";
constexpr char kNoCleanUp[] = "OpenCL 3 has no clean-up kernels, so there is nothing to call back after";
constexpr char kNoSharing[] = "Weft shares nothing with OpenGL, EGL or Direct3D";
constexpr char kNoFission[] = "Weft does not have cl_ext_device_fission; use clCreateSubDevices";

template <size_t kLength>
struct Name {
  constexpr Name(const char (&name)[kLength]) { std::copy_n(name, kLength, text); }
  char text[kLength];
};

template <class T>
Context* contextIfLive(typename T::Handle handle) {
  return isLive<T>(handle) ? &checked<T>(handle).context() : nullptr;
}

Context* contextOf(cl_context handle) { return isLive<Context>(handle) ? &checked<Context>(handle) : nullptr; }
Context* contextOf(cl_command_queue handle) { return contextIfLive<Queue>(handle); }
Context* contextOf(cl_mem handle) { return contextIfLive<Memory>(handle); }
Context* contextOf(cl_program handle) { return contextIfLive<Program>(handle); }
Context* contextOf(cl_kernel handle) { return contextIfLive<Kernel>(handle); }
Context* contextOf(const void* /*other*/) { return nullptr; }

template <const char* kReason, cl_int kCode = CL_INVALID_OPERATION>
void because(const char* /*call*/) {
  fail(kCode, kReason);
}

template <Version kSince>
void becauseOfVersion(const char* call) {
  requireVersionOf({call, Addition::Call, kSince}, CL_INVALID_OPERATION);
}

// Fails, with the code and the reason.
using Objection = void (*)(const char* call);

cl_int refuse(Context* context, const char* name, Objection objection) {
  return apiCall(
      [&](Call& call) {
        if (context) call.reportTo(*context);
        objection(name);
      },
      name);
}

template <Name kName, Objection kObjection, class Result, class First, class... Rest>
Result refusal(First first, Rest... rest) {
  const cl_int code = refuse(contextOf(first), kName.text, kObjection);
  if constexpr (std::is_same_v<Result, cl_int>) {
    return code;
  } else {
    const auto last = std::get<sizeof...(Rest)>(std::tuple(first, rest...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>)
      if (last) *last = code;
    return Result();
  }
}

template <Name kName, Objection kObjection, class Result, class... Args>
void fill(Result (*&slot)(Args...)) {
  slot = refusal<kName, kObjection, Result, Args...>;
}

// Outside Windows, Khronos' header gives the Direct3D slots no type. Only the place of `errcode_ret` matters.
using Direct3dCall = cl_int (*)(const void*);
using Direct3dBuffer = cl_mem (*)(cl_context, cl_mem_flags, void*, cl_int*);
using Direct3dTexture = cl_mem (*)(cl_context, cl_mem_flags, void*, cl_uint, cl_int*);
using Direct3dSurface = cl_mem (*)(cl_context, cl_mem_flags, cl_uint, void*, cl_uint, cl_int*);

template <Name kName, class Function>
void fillUntyped(void*& slot) {
  Function function = nullptr;
  fill<kName, because<kNoSharing>>(function);
  slot = reinterpret_cast<void*>(function);
}

}  // namespace

#define WEFT_REFUSE(slot, reason) fill<#slot, because<(reason)>>(table.slot)
#define WEFT_REFUSE_UNTYPED(slot, Function) fillUntyped<#slot, Function>(table.slot)
#define WEFT_REFUSE_IF_LATER(slot, since) \
  if (!deviceHasCall(#slot)) fill<#slot, becauseOfVersion<(since)>>(table.slot);

void refuseLaterCalls(DispatchTable& table) {
  using enum Version;
  WEFT_LATER_SLOTS(WEFT_REFUSE_IF_LATER)
  // Only recent headers name this slot, so it is found by its place.
  constexpr size_t kOffset = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*);
  auto* function = clGetKernelSuggestedLocalWorkSizeKHR;
  if (!deviceHas(kSuggestedLocalSize))
    fill<"clGetKernelSuggestedLocalWorkSize", becauseOfVersion<kSuggestedLocalSize.since>>(function);
  std::memcpy(reinterpret_cast<std::byte*>(&table) + kOffset, static_cast<const void*>(&function), sizeof function);
}

void addRefusals(DispatchTable& table) {
  WEFT_REFUSE(clCreatePipe, kNoPipes);
  fill<"clGetPipeInfo", because<kNoPipes, CL_INVALID_MEM_OBJECT>>(table.clGetPipeInfo);
  WEFT_REFUSE(clSetDefaultDeviceCommandQueue, kNoDeviceQueues);
  WEFT_REFUSE(clSetProgramReleaseCallback, kNoCleanUp);

  WEFT_REFUSE(clCreateSubDevicesEXT, kNoFission);
  WEFT_REFUSE(clRetainDeviceEXT, kNoFission);
  WEFT_REFUSE(clReleaseDeviceEXT, kNoFission);

  WEFT_REFUSE(clCreateFromGLBuffer, kNoSharing);
  WEFT_REFUSE(clCreateFromGLTexture, kNoSharing);
  WEFT_REFUSE(clCreateFromGLTexture2D, kNoSharing);
  WEFT_REFUSE(clCreateFromGLTexture3D, kNoSharing);
  WEFT_REFUSE(clCreateFromGLRenderbuffer, kNoSharing);
  WEFT_REFUSE(clGetGLObjectInfo, kNoSharing);
  WEFT_REFUSE(clGetGLTextureInfo, kNoSharing);
  WEFT_REFUSE(clEnqueueAcquireGLObjects, kNoSharing);
  WEFT_REFUSE(clEnqueueReleaseGLObjects, kNoSharing);
  WEFT_REFUSE(clGetGLContextInfoKHR, kNoSharing);
  WEFT_REFUSE(clCreateEventFromGLsyncKHR, kNoSharing);
  WEFT_REFUSE(clCreateFromEGLImageKHR, kNoSharing);
  WEFT_REFUSE(clEnqueueAcquireEGLObjectsKHR, kNoSharing);
  WEFT_REFUSE(clEnqueueReleaseEGLObjectsKHR, kNoSharing);
  WEFT_REFUSE(clCreateEventFromEGLSyncKHR, kNoSharing);

  WEFT_REFUSE_UNTYPED(clGetDeviceIDsFromD3D10KHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D10BufferKHR, Direct3dBuffer);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D10Texture2DKHR, Direct3dTexture);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D10Texture3DKHR, Direct3dTexture);
  WEFT_REFUSE_UNTYPED(clEnqueueAcquireD3D10ObjectsKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clEnqueueReleaseD3D10ObjectsKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clGetDeviceIDsFromD3D11KHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D11BufferKHR, Direct3dBuffer);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D11Texture2DKHR, Direct3dTexture);
  WEFT_REFUSE_UNTYPED(clCreateFromD3D11Texture3DKHR, Direct3dTexture);
  WEFT_REFUSE_UNTYPED(clEnqueueAcquireD3D11ObjectsKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clEnqueueReleaseD3D11ObjectsKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clGetDeviceIDsFromDX9MediaAdapterKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clCreateFromDX9MediaSurfaceKHR, Direct3dSurface);
  WEFT_REFUSE_UNTYPED(clEnqueueAcquireDX9MediaSurfacesKHR, Direct3dCall);
  WEFT_REFUSE_UNTYPED(clEnqueueReleaseDX9MediaSurfacesKHR, Direct3dCall);
}

}  // namespace weft::api
