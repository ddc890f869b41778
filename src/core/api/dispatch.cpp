#include "core/api/dispatch.hpp"

#include <mutex>
#include <utility>

#include "core/object.hpp"

namespace weft::api {

void fillDispatchTable() {
  static std::once_flag once;
  std::call_once(once, [] {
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
    addImageCalls(dispatchTable);
    addImageTransferCalls(dispatchTable);
    addSamplerCalls(dispatchTable);
  });
}

void* extensionFunction(std::string_view name) {
  const std::pair<std::string_view, void*> functions[] = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(clIcdGetPlatformIDsKHR)},
      {"clCreateCommandQueueWithPropertiesKHR", reinterpret_cast<void*>(createQueueWithProperties)},
      {"clCreateSamplerWithPropertiesWEFT", reinterpret_cast<void*>(clCreateSamplerWithPropertiesWEFT)},
      {"clGetImageRequirementsInfoEXT", reinterpret_cast<void*>(clGetImageRequirementsInfoEXT)},
  };
  for (const auto& [known, address] : functions)
    if (known == name) return address;
  return nullptr;
}

}  // namespace weft::api
