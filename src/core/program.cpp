#include "core/program.hpp"

#include <algorithm>

namespace weft {
namespace {

using Inputs = std::vector<std::shared_ptr<const ProgramCode>>;

// Empty if no input is compiled for the device, which then takes no part in the link.
Inputs linkInputsFor(const Device& device, std::span<const Ref<Program>> programs) {
  Inputs inputs;
  for (const Ref<Program>& program : programs) {
    if (std::ranges::none_of(program->devices(), [&](const Ref<Device>& own) { return device.isWithin(*own); }))
      continue;
    const DeviceBuild build = program->buildFor(device);
    if (build.status == CL_BUILD_IN_PROGRESS) fail(CL_INVALID_OPERATION, "an input program is still being compiled");
    if (build.type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      fail(CL_INVALID_OPERATION, "an input program is an executable; link what clCompileProgram makes, or libraries");
    if (build.code) inputs.push_back(build.code);
  }
  if (!inputs.empty() && inputs.size() != programs.size())
    fail(CL_INVALID_OPERATION, "only ", inputs.size(), " of the ", programs.size(),
         " input programs are compiled for the device");
  return inputs;
}

void record(DeviceBuild& build, const BuildResult& result) {
  build.status = result.code ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  build.code = result.code;
  build.log = result.log;
}

std::string_view firstError(std::string_view log) {
  const size_t error = log.find("error: ");
  if (error != std::string_view::npos) log.remove_prefix(log.rfind('\n', error) + 1);
  return log.substr(0, log.find('\n'));
}

}  // namespace

Program::Program(Context& context, Origin origin, std::string source)
    : context_(&context), origin_(origin), source_(std::move(source)), devices_(context.devices()) {
  for (const Ref<Device>& device : devices_) builds_.push_back({device});
  try {
    if (origin == Origin::Il) specialized_.emplace(source_);
  } catch (const InvalidSpirv& problem) {
    fail(CL_INVALID_VALUE, problem.what());
  }
}

Program::Program(Context& context, Origin origin, std::vector<DeviceBuild> builds)
    : context_(&context), origin_(origin), builds_(std::move(builds)) {
  for (const DeviceBuild& build : builds_) devices_.push_back(build.device);
}

Ref<Program> Program::link(Context& context, const Devices& devices, std::span<const Ref<Program>> inputs,
                           const std::string& options) {
  const Compiler& compiler = context.firstDevice().compiler();
  if (const std::string problem = compiler.checkOptions(BuildStep::Link, options); !problem.empty())
    fail(CL_INVALID_LINKER_OPTIONS, problem);

  std::vector<DeviceBuild> builds;
  Inputs linked;
  BuildResult result;
  for (const Ref<Device>& device : devices) {
    DeviceBuild& build = builds.emplace_back(DeviceBuild{.device = device, .options = options});
    Inputs codes = linkInputsFor(*device, inputs);
    if (codes.empty()) continue;
    if (codes != linked) result = compiler.link(codes, options);
    linked = std::move(codes);
    record(build, result);
  }
  if (linked.empty()) fail(CL_INVALID_OPERATION, "no input program is compiled; call clCompileProgram first");
  return makeRef<Program>(context, Origin::Link, std::move(builds));
}

size_t Program::indexOf(const Device& device) const {
  for (const Device* candidate = &device; candidate; candidate = candidate->partition().parent.get())
    if (const auto found = std::ranges::find(devices_, candidate, &Ref<Device>::get); found != devices_.end())
      return found - devices_.begin();
  fail(CL_INVALID_DEVICE, static_cast<const void*>(device.handle()), " is not one of the program's devices");
}

std::vector<DeviceBuild> Program::builds() const {
  const std::lock_guard lock(mutex_);
  return builds_;
}

DeviceBuild Program::buildFor(const Device& device) const {
  const std::lock_guard lock(mutex_);
  return builds_[indexOf(device)];
}

std::vector<DeviceBuild> Program::runnableBuilds() const {
  std::vector<DeviceBuild> runnable = builds();
  std::erase_if(runnable, [](const DeviceBuild& build) { return !build.isRunnable(); });
  if (runnable.empty())
    fail(CL_INVALID_PROGRAM_EXECUTABLE,
         "the program has no executable; clBuildProgram or clLinkProgram must succeed first");
  return runnable;
}

void Program::specialize(cl_uint specId, size_t size, const void* value) {
  const std::lock_guard lock(mutex_);
  if (!specialized_) fail(CL_INVALID_PROGRAM, "the program did not come from clCreateProgramWithIL");
  const size_t expected = specialized_->constantSize(specId);
  if (expected == 0) fail(CL_INVALID_SPEC_ID, "the module has no specialization constant with SpecId ", specId);
  if (!value) fail(CL_INVALID_VALUE, "spec_value is NULL");
  if (size != expected)
    fail(CL_INVALID_VALUE, "specialization constant ", specId, " takes ", expected, " bytes, not ", size);
  specialized_->specialize(specId, value);
}

std::string_view Program::compilerInput(std::string& copy) const {
  const std::lock_guard lock(mutex_);
  if (!specialized_) return source_;
  copy = specialized_->bytes();
  return copy;
}

void Program::build(const Devices& devices, const std::string& options) {
  if (origin_ == Origin::Link) fail(CL_INVALID_OPERATION, "the program came from clLinkProgram, and needs no build");
  run(BuildStep::Build, devices, options, [&](const std::shared_ptr<const ProgramCode>& previous) -> BuildResult {
    if (!isCompiledHere()) return compiler().buildLoaded(previous, options);
    std::string copy;
    return compiler().build(compilerInput(copy), options);
  });
}

void Program::compile(const Devices& devices, const std::string& options, std::span<const EmbeddedHeader> headers) {
  if (!isCompiledHere()) fail(CL_INVALID_OPERATION, "the program has no source or IL to compile");
  run(BuildStep::Compile, devices, options, [&](const auto&) {
    std::string copy;
    return compiler().compile(compilerInput(copy), headers, options);
  });
}

void Program::requireSuccess(const Devices& devices, cl_int error) const {
  for (const Ref<Device>& device : devices)
    if (const DeviceBuild build = buildFor(*device); build.status == CL_BUILD_ERROR)
      fail(error, firstError(build.log), " (CL_PROGRAM_BUILD_LOG has more)");
}

void Program::run(BuildStep step, const Devices& devices, const std::string& options, const MakeCode& make) {
  const std::vector<size_t> indices = start(step, devices, options);
  try {
    BuildResult result;
    for (const size_t index : indices) {
      // The devices share a compiler, so one source gives them all the same code.
      if (index == indices.front() || !isCompiledHere()) result = make(builds()[index].code);
      finish(index, result);
    }
  } catch (...) {
    for (const size_t index : indices) finish(index, {});
    throw;
  }
}

std::vector<size_t> Program::start(BuildStep step, const Devices& devices, const std::string& options) {
  std::vector<size_t> indices;
  for (const Ref<Device>& device : devices) indices.push_back(indexOf(*device));
  // What is built for a device serves its sub-devices too.
  for (size_t index = 0; index < devices_.size(); ++index)
    if (std::ranges::count(indices, index) == 0 &&
        std::ranges::any_of(devices, [&](const Ref<Device>& device) { return devices_[index]->isWithin(*device); }))
      indices.push_back(index);
  const std::string problem = compiler().checkOptions(step, options);

  const std::lock_guard lock(mutex_);
  if (kernelCount_ != 0)
    fail(CL_INVALID_OPERATION, "the program has ", kernelCount_.load(), " kernels; release them first");
  for (const size_t index : indices)
    if (builds_[index].status == CL_BUILD_IN_PROGRESS) fail(CL_INVALID_OPERATION, "the program is already being built");
  for (const size_t index : indices) {
    builds_[index].options = options;
    builds_[index].log = problem.empty() ? "" : "error: " + problem + "\n";
  }
  for (const size_t index : indices) builds_[index].status = problem.empty() ? CL_BUILD_IN_PROGRESS : CL_BUILD_ERROR;
  if (!problem.empty())
    fail(step == BuildStep::Build ? CL_INVALID_BUILD_OPTIONS : CL_INVALID_COMPILER_OPTIONS, problem);
  return indices;
}

void Program::finish(size_t index, const BuildResult& result) {
  const std::lock_guard lock(mutex_);
  DeviceBuild& build = builds_[index];
  const std::shared_ptr<const ProgramCode> previous = build.code;
  record(build, result);
  // A binary is all that its program has to build from.
  if (!build.code && origin_ == Origin::Binary) build.code = previous;
}

}  // namespace weft
