// What the platform and its devices both say of themselves.
#pragma once

#include <CL/cl_ext.h>

#include <string>
#include <vector>

namespace weft::api {

inline constexpr const char* kVendor = "The Weft project";
inline constexpr const char* kProfile = "FULL_PROFILE";

cl_version openClVersion();
std::string openClVersionText();
std::string extensionNames();
std::vector<cl_name_version> extensionVersions();
// Of OpenCL C.
std::vector<cl_name_version> languageVersions();
std::vector<cl_name_version> languageFeatures();
// Of SPIR-V.
std::vector<cl_name_version> ilVersions();
std::string ilNames();

}  // namespace weft::api
