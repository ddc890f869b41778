// The command uses Weft as any application does: through the OpenCL API.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <functional>
#include <string>
#include <vector>

namespace weft::cli {

struct Session {
  cl::Platform platform;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;

  // `properties` are names and values of cl_weft_sampler_state, without the final 0.
  cl::Sampler makeSampler(std::vector<cl_ulong> properties) const;
};

// Calls `work` on the Weft that belongs to this command. A cl::Error leaves as an exception that gives Weft's reason.
void withWeft(const std::function<void(const Session&)>& work);

}  // namespace weft::cli
