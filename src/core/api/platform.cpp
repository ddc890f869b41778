#include "core/api/api_call.hpp"
#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/identity.hpp"
#include "core/api/query.hpp"

namespace weft::api {
namespace {

constexpr Query<Platform> kPlatformQueries[] = {
    query<std::string>(CL_PLATFORM_PROFILE, [](const Platform&) { return kProfile; }),
    query<std::string>(CL_PLATFORM_VERSION, [](const Platform&) { return openClVersionText(); }),
    query<std::string>(CL_PLATFORM_NAME, [](const Platform&) { return "Weft"; }),
    query<std::string>(CL_PLATFORM_VENDOR, [](const Platform&) { return kVendor; }),
    query<std::string>(CL_PLATFORM_EXTENSIONS, [](const Platform&) { return extensionNames(); }),
    query<std::string>(CL_PLATFORM_ICD_SUFFIX_KHR, [](const Platform&) { return "WEFT"; }),
    constant<cl_ulong, 1>(CL_PLATFORM_HOST_TIMER_RESOLUTION),
    query<cl_version>(CL_PLATFORM_NUMERIC_VERSION, [](const Platform&) { return openClVersion(); }),
    query<std::vector<cl_name_version>>(CL_PLATFORM_EXTENSIONS_WITH_VERSION,
                                        [](const Platform&) { return extensionVersions(); }),
};

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* countReturned) {
  return apiCall([&](Call&) {
    requireListOutput(capacity, platforms, countReturned);
    fillDispatchTable();
    if (platforms) *platforms = Platform::instance().handle();
    if (countReturned) *countReturned = 1;
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info parameter, size_t size, void* value,
                         size_t* sizeReturned) {
  return apiCall(
      [&](Call&) { answer(kPlatformQueries, checkedPlatform(platform), parameter, {size, value, sizeReturned}); });
}

void* clGetExtensionFunctionAddress(const char* name) {
  return apiCall(nullptr, [&](Call&) { return name ? extensionFunction(name) : nullptr; });
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return isLive<Platform>(platform) ? clGetExtensionFunctionAddress(name) : nullptr;
}

}  // namespace

void addPlatformCalls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = clGetPlatformIDs;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
}

}  // namespace weft::api

// What the ICD loader looks up by name. It reaches everything else through the dispatch table.
extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* countReturned) {
  return weft::api::clGetPlatformIDs(capacity, platforms, countReturned);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info parameter,
                                                        size_t size, void* value, size_t* sizeReturned) {
  return weft::api::clGetPlatformInfo(platform, parameter, size, value, sizeReturned);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return weft::api::clGetExtensionFunctionAddress(name);
}
}
