#include "core/api/dispatch.hpp"

#include <algorithm>
#include <mutex>

#include "core/api/version_gate.hpp"
#include "core/object.hpp"

namespace weft::api {

void fillDispatchTable() {
  const bool loaderDispatches = deviceHas(kLoaderDispatch);  // reading the settings may fail, and filling must not
  static std::once_flag once;
  std::call_once(once, [&] {
    addRefusals(dispatchTable);
    addPlatformCalls(dispatchTable);
    addDeviceCalls(dispatchTable);
    addDeviceInfoCalls(dispatchTable);
    addContextCalls(dispatchTable);
    addQueueCalls(dispatchTable);
    addEventCalls(dispatchTable);
    addMemoryCalls(dispatchTable);
    addBufferCalls(dispatchTable);
    addBufferTransferCalls(dispatchTable);
    addNativeKernelCalls(dispatchTable);
    addProgramCalls(dispatchTable);
    addProgramInfoCalls(dispatchTable);
    addKernelCalls(dispatchTable);
    addKernelInfoCalls(dispatchTable);
    addSvmCalls(dispatchTable);
    addImageCalls(dispatchTable);
    addImageTransferCalls(dispatchTable);
    addSamplerCalls(dispatchTable);
    refuseLaterCalls(dispatchTable);
    if (loaderDispatches) tagForLoaderDispatch(dispatchTable);
  });
}

void* findFunction(std::span<const NamedFunction> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &NamedFunction::name);
  return found != functions.end() ? found->address : nullptr;
}

void* extensionFunction(std::string_view name) {
  const NamedFunction functions[] = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(clIcdGetPlatformIDsKHR)},
      {"clIcdGetFunctionAddressForPlatformKHR", reinterpret_cast<void*>(clIcdGetFunctionAddressForPlatformKHR)},
      {"clIcdSetPlatformDispatchDataKHR", reinterpret_cast<void*>(clIcdSetPlatformDispatchDataKHR)},
      {"clCreateProgramWithILKHR", reinterpret_cast<void*>(clCreateProgramWithIL)},
      {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(clGetKernelSubGroupInfo)},
      {"clGetKernelSuggestedLocalWorkSizeKHR", reinterpret_cast<void*>(clGetKernelSuggestedLocalWorkSizeKHR)},
      {"clCreateCommandQueueWithPropertiesKHR", reinterpret_cast<void*>(createQueueWithProperties)},
      {"clCreateSamplerWithPropertiesWEFT", reinterpret_cast<void*>(clCreateSamplerWithPropertiesWEFT)},
      {"clGetImageRequirementsInfoEXT", reinterpret_cast<void*>(clGetImageRequirementsInfoEXT)},
  };
  if (void* address = findFunction(functions, name)) return deviceHasCall(name) ? address : nullptr;
  return deviceHas(kUnifiedMemory) ? unifiedMemoryFunction(name) : nullptr;
}

}  // namespace weft::api
