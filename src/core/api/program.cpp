// Making and building programs. program_info.cpp has their queries.
#include "core/program.hpp"

#include <cstring>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"

namespace weft::api {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program program, void* userData);

void requireListMatchesCount(const void* list, cl_uint count, const char* name) {
  if (!list && count != 0) fail(CL_INVALID_VALUE, name, " is NULL, but its count is ", count);
  if (list && count == 0) fail(CL_INVALID_VALUE, name, " is given, but its count is 0");
}

void requireList(const void* list, cl_uint count, const char* name) {
  if (!list || count == 0) fail(CL_INVALID_VALUE, name, " is NULL or empty");
}

Devices checkedDevices(const Context& context, cl_uint count, const cl_device_id* list, const Devices& byDefault = {}) {
  requireListMatchesCount(list, count, "device_list");
  if (!list) return byDefault;
  Devices devices;
  for (cl_device_id handle : std::span(list, count)) devices.emplace_back(&context.checkedDevice(handle));
  return devices;
}

// Builds run on the calling thread, so the callback comes before the call returns.
struct Completion {
  Completion(BuildCallback callback, void* userData) : callback(callback), userData(userData) {
    if (!callback && userData) fail(CL_INVALID_VALUE, "user_data is given without a callback");
  }

  // The reference outlasts a callback that releases the program.
  void announce(const Ref<Program>& program, const Devices& devices, cl_int failure) const {
    if (callback) callback(program->handle(), userData);
    program->requireSuccess(devices, failure);
  }

  BuildCallback callback;
  void* userData;
};

std::string orEmpty(const char* text) { return text ? text : ""; }

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_program {
    Context& owner = call.reportTo(checked<Context>(context));
    requireList(strings, count, "strings");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      if (!strings[i]) fail(CL_INVALID_VALUE, "string ", i, " is NULL");
      // A length is often that of a buffer, whose bytes after the terminator were never set.
      std::string_view text(strings[i],
                            lengths && lengths[i] != 0 ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
      // A byte order mark starts a file. A compiler skips only the first, and the file before may lack its last
      // newline.
      if (!source.empty() && text.starts_with("\xEF\xBB\xBF")) {
        text.remove_prefix(3);
        if (!source.ends_with('\n')) source += '\n';
      }
      source += text;
    }
    return makeRef<Program>(owner, Program::Origin::Source, std::move(source)).detach();
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint deviceCount, const cl_device_id* deviceList,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* binaryStatus,
                                     cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_program {
    Context& owner = call.reportTo(checked<Context>(context));
    requireList(deviceList, deviceCount, "device_list");
    const Devices devices = checkedDevices(owner, deviceCount, deviceList);
    if (!lengths || !binaries) fail(CL_INVALID_VALUE, "lengths or binaries is NULL");

    std::vector<DeviceBuild> builds;
    cl_int firstError = CL_SUCCESS;
    std::string reason;
    for (cl_uint i = 0; i < deviceCount; ++i) {
      const bool given = binaries[i] && lengths[i] != 0;
      const BuildResult loaded =
          given ? devices[i]->compiler().load({reinterpret_cast<const char*>(binaries[i]), lengths[i]})
                : BuildResult{nullptr, "it is NULL or empty"};
      const cl_int outcome = loaded.code ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
      if (binaryStatus) binaryStatus[i] = outcome;
      if (firstError == CL_SUCCESS && outcome != CL_SUCCESS) {
        firstError = outcome;
        reason = concat("binary ", i, ": ", loaded.log);
      }
      builds.push_back({devices[i], loaded.code});
    }
    if (firstError != CL_SUCCESS) fail(firstError, reason);
    return makeRef<Program>(owner, Program::Origin::Binary, std::move(builds)).detach();
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint deviceCount, const cl_device_id* deviceList,
                                             const char* names, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_program {
    const Context& owner = call.reportTo(checked<Context>(context));
    requireList(deviceList, deviceCount, "device_list");
    checkedDevices(owner, deviceCount, deviceList);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels, so not '", orEmpty(names), "'");
  });
}

cl_int clRetainProgram(cl_program program) { return retainCall<Program>(program); }

cl_int clReleaseProgram(cl_program program) { return releaseCall<Program>(program); }

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceList, const char* options,
                      BuildCallback callback, void* userData) {
  Ref<Program> program;  // keeps the context alive until a failure has been reported to it
  return apiCall([&](Call& call) {
    program = &call.reportTo(checked<Program>(handle));
    const Devices devices = checkedDevices(program->context(), deviceCount, deviceList, program->devices());
    const Completion completion(callback, userData);
    program->build(devices, orEmpty(options));
    completion.announce(program, devices, CL_BUILD_PROGRAM_FAILURE);
  });
}

Program& checkedInput(const Context& context, cl_program handle, const char* role, cl_uint index) {
  Program& input = checked<Program>(handle);
  if (&input.context() != &context) fail(CL_INVALID_CONTEXT, role, ' ', index, " belongs to another context");
  return input;
}

std::vector<EmbeddedHeader> checkedHeaders(const Context& context, cl_uint count, const cl_program* programs,
                                           const char** names) {
  requireListMatchesCount(programs, count, "input_headers");
  requireListMatchesCount(names, count, "header_include_names");
  std::vector<EmbeddedHeader> headers;
  for (cl_uint i = 0; i < count; ++i) {
    const Program& header = checkedInput(context, programs[i], "header", i);
    if (!names[i]) fail(CL_INVALID_VALUE, "the name of header ", i, " is NULL");
    if (header.origin() != Program::Origin::Source) fail(CL_INVALID_OPERATION, "header ", names[i], " has no source");
    headers.push_back({names[i], header.source()});
  }
  return headers;
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceList, const char* options,
                        cl_uint headerCount, const cl_program* headers, const char** headerNames,
                        BuildCallback callback, void* userData) {
  Ref<Program> program;
  return apiCall([&](Call& call) {
    program = &call.reportTo(checked<Program>(handle));
    const Devices devices = checkedDevices(program->context(), deviceCount, deviceList, program->devices());
    const Completion completion(callback, userData);
    // The specification has headers ignored for a module.
    program->compile(devices, orEmpty(options),
                     program->origin() == Program::Origin::Il
                         ? std::vector<EmbeddedHeader>()
                         : checkedHeaders(program->context(), headerCount, headers, headerNames));
    completion.announce(program, devices, CL_COMPILE_PROGRAM_FAILURE);
  });
}

// Unlike other calls, it returns its object with an error: the log of a failed link is in the program.
cl_program clLinkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* deviceList, const char* options,
                         cl_uint inputCount, const cl_program* inputList, BuildCallback callback, void* userData,
                         cl_int* status) {
  Ref<Program> program;
  const cl_int outcome = apiCall([&](Call& call) {
    Context& owner = call.reportTo(checked<Context>(context));
    const Devices devices = checkedDevices(owner, deviceCount, deviceList, owner.devices());
    const Completion completion(callback, userData);
    requireList(inputList, inputCount, "input_programs");
    std::vector<Ref<Program>> inputs;
    inputs.reserve(inputCount);
    for (cl_uint i = 0; i < inputCount; ++i)
      inputs.emplace_back(&checkedInput(owner, inputList[i], "input program", i));
    // The detached reference is the application's.
    program = Program::link(owner, devices, inputs, orEmpty(options)).detach();
    completion.announce(program, devices, CL_LINK_PROGRAM_FAILURE);
  });
  if (status) *status = outcome;
  return program.get();
}

// There is nothing to unload: the compiler's process ends by itself when it is idle.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return apiCall([&](Call&) { checked<_cl_platform_id>(platform); });
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint specId, size_t size, const void* value) {
  return apiCall([&](Call& call) { call.reportTo(checked<Program>(program)).specialize(specId, size, value); });
}

}  // namespace

cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t length, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_program {
    Context& owner = call.reportTo(checked<Context>(context));
    if (!il || length == 0) fail(CL_INVALID_VALUE, "il is NULL or empty");
    return makeRef<Program>(owner, Program::Origin::Il, std::string(static_cast<const char*>(il), length)).detach();
  });
}

void addProgramCalls(cl_icd_dispatch& table) {
  table.clCreateProgramWithIL = clCreateProgramWithIL;
  table.clSetProgramSpecializationConstant = clSetProgramSpecializationConstant;
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clCreateProgramWithBuiltInKernels = clCreateProgramWithBuiltInKernels;
  table.clRetainProgram = clRetainProgram;
  table.clReleaseProgram = clReleaseProgram;
  table.clBuildProgram = clBuildProgram;
  table.clCompileProgram = clCompileProgram;
  table.clLinkProgram = clLinkProgram;
  table.clUnloadCompiler = clUnloadCompiler;
  table.clUnloadPlatformCompiler = clUnloadPlatformCompiler;
}

}  // namespace weft::api
