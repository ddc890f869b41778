#include <CL/cl_weft.h>

#include <algorithm>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/query.hpp"
#include "core/program.hpp"

namespace weft::api {
namespace {

std::vector<size_t> binarySizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const DeviceBuild& build : program.builds()) sizes.push_back(build.code ? build.code->binary().size() : 0);
  return sizes;
}

// The application passes an array of pointers, and gets a binary wherever one of them points.
void replyWithBinaries(const Program& program, const Reply& reply) {
  const std::vector<DeviceBuild> builds = program.builds();
  auto* const* targets = static_cast<char* const*>(reply.reserve(builds.size() * sizeof(char*)));
  for (size_t i = 0; targets && i < builds.size(); ++i)
    if (targets[i] && builds[i].code) std::ranges::copy(builds[i].code->binary(), targets[i]);
}

std::string kernelNames(const Program& program) {
  const std::vector<DeviceBuild> builds = program.runnableBuilds();
  std::string names;
  for (const KernelInfo& kernel : builds.front().code->kernels()) names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

std::string_view sourceFrom(Program::Origin origin, const Program& program) {
  return program.origin() == origin ? std::string_view(program.source()) : "";
}

constexpr Query<Program> kProgramQueries[] = {
    query<cl_uint>(CL_PROGRAM_REFERENCE_COUNT, [](const Program& p) { return p.userRefs.load(); }),
    query<cl_context>(CL_PROGRAM_CONTEXT, [](const Program& p) { return p.context().handle(); }),
    query<cl_uint>(CL_PROGRAM_NUM_DEVICES, [](const Program& p) { return p.devices().size(); }),
    query<std::vector<cl_device_id>>(CL_PROGRAM_DEVICES, [](const Program& p) { return handlesOf(p.devices()); }),
    query<std::string_view>(CL_PROGRAM_SOURCE, [](const Program& p) { return sourceFrom(Program::Origin::Source, p); }),
    query<std::vector<size_t>>(CL_PROGRAM_BINARY_SIZES, [](const Program& p) { return binarySizes(p); }),
    {CL_PROGRAM_BINARIES, replyWithBinaries},
    query<size_t>(CL_PROGRAM_NUM_KERNELS,
                  [](const Program& p) { return p.runnableBuilds().front().code->kernels().size(); }),
    query<std::string>(CL_PROGRAM_KERNEL_NAMES, [](const Program& p) { return kernelNames(p); }),
    query<std::span<const char>>(CL_PROGRAM_IL,
                                 [](const Program& p) { return std::span(sourceFrom(Program::Origin::Il, p)); }),
    constant<cl_bool, CL_FALSE>(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT),
    constant<cl_bool, CL_FALSE>(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT),
};

constexpr Query<DeviceBuild> kBuildQueries[] = {
    query<cl_build_status>(CL_PROGRAM_BUILD_STATUS, [](const DeviceBuild& b) { return b.status; }),
    query<std::string>(CL_PROGRAM_BUILD_OPTIONS, [](const DeviceBuild& b) { return b.options; }),
    query<std::string>(CL_PROGRAM_BUILD_LOG, [](const DeviceBuild& b) { return b.log; }),
    query<cl_program_binary_type>(CL_PROGRAM_BINARY_TYPE, [](const DeviceBuild& b) { return b.type(); }),
    query<size_t>(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                  [](const DeviceBuild& b) { return b.code ? b.code->variables().size() : 0; }),
    query<void*>(CL_PROGRAM_VARIABLES_WEFT,
                 [](const DeviceBuild& b) -> void* { return b.code ? b.code->variables().data() : nullptr; }),
};

cl_int clGetProgramInfo(cl_program program, cl_program_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kProgramQueries, call.reportTo(checked<Program>(program)), parameter, {size, value, sizeReturned});
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info parameter, size_t size,
                             void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    const Program& program = call.reportTo(checked<Program>(handle));
    answer(kBuildQueries, program.buildFor(checked<Device>(device)), parameter, {size, value, sizeReturned});
  });
}

}  // namespace

void addProgramInfoCalls(cl_icd_dispatch& table) {
  table.clGetProgramInfo = clGetProgramInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
}

}  // namespace weft::api
