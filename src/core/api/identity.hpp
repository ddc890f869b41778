// What the platform and its devices both say of themselves.
#pragma once

#include <CL/cl_ext.h>

#include <string>
#include <vector>

namespace weft::api {

inline constexpr const char* kVendor = "The Weft project";
inline constexpr const char* kProfile = "FULL_PROFILE";
inline constexpr cl_version_khr kOpenClVersion = CL_MAKE_VERSION_KHR(1, 2, 0);

std::string openClVersionText();
std::string extensionNames();
std::vector<cl_name_version_khr> extensionVersions();

}  // namespace weft::api
