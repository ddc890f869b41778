// The command reaches Weft as any application does: through the ICD loader.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <stdexcept>
#include <vector>

namespace weft::cli {

inline cl::Platform findWeft() {
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;
  // The loader calls it an error if there is no platform at all.
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS) cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms)
    if (platform.getInfo<CL_PLATFORM_NAME>() == "Weft") return platform;
  throw std::runtime_error("the ICD loader does not list Weft; set OCL_ICD_VENDORS to the folder that holds weft.icd");
}

}  // namespace weft::cli
