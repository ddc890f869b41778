// The host's copies to and from a program's variables. DPC++ needs these two for every program with a `device_global`,
// and looks them up by name: Intel has published no extension for them.
#include "core/api/dispatch.hpp"
#include "core/api/pointer_commands.hpp"
#include "core/program.hpp"

namespace weft::api {
namespace {

struct VariablePart {
  std::shared_ptr<const ProgramCode> code;
  std::byte* data;
};

VariablePart checkedPart(const Enqueue& enqueue, cl_program program, const char* name, size_t size, size_t offset) {
  const DeviceBuild build = enqueue.use<Program>(program).buildFor(enqueue.device());
  if (!build.isRunnable()) fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device");
  if (!name) fail(CL_INVALID_VALUE, "the variable's name is NULL");
  const std::span<std::byte> variable = build.code->variable(name);
  if (variable.empty()) fail(CL_INVALID_ARG_VALUE, "the program has no global variable '", name, '\'');
  if (offset > variable.size() || size > variable.size() - offset)
    fail(CL_INVALID_VALUE, size, " bytes at offset ", offset, " do not fit '", name, "', which has ", variable.size());
  return {build.code, variable.data() + offset};
}

std::unique_ptr<Command> keeping(const VariablePart& part, std::unique_ptr<Command> copy) {
  if (copy) copy->uses.push_back(part.code);
  return copy;
}

}  // namespace

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                                        size_t size, size_t offset, void* target, cl_uint waitCount,
                                        const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const VariablePart part = checkedPart(enqueue, program, name, size, offset);
    enqueue.submit(CL_COMMAND_MEMCPY_INTEL, keeping(part, makePointerCopy(enqueue, target, part.data, size)), blocking);
  });
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                                         size_t size, size_t offset, const void* source, cl_uint waitCount,
                                         const cl_event* waitList, cl_event* event) {
  return apiCall([&](Call& call) {
    const Enqueue enqueue(call, queue, waitCount, waitList, event);
    const VariablePart part = checkedPart(enqueue, program, name, size, offset);
    enqueue.submit(CL_COMMAND_MEMCPY_INTEL, keeping(part, makePointerCopy(enqueue, part.data, source, size)), blocking);
  });
}

}  // namespace weft::api
