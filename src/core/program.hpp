#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/spirv_module.hpp"
#include "core/compiler.hpp"
#include "core/context.hpp"
#include "core/object.hpp"

namespace weft {

using Devices = std::vector<Ref<Device>>;

// What a program holds for one of its devices.
struct DeviceBuild {
  Ref<Device> device;
  std::shared_ptr<const ProgramCode> code;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;

  cl_program_binary_type type() const { return code ? code->type() : CL_PROGRAM_BINARY_TYPE_NONE; }
  // An executable from a binary must be built, too, before it has kernels.
  bool isRunnable() const { return status == CL_BUILD_SUCCESS && type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE; }
};

class Program final : public Object, public _cl_program {
 public:
  enum class Origin : uint8_t { Source, Il, Binary, Link };

  // Fails with CL_INVALID_VALUE if the origin is Il and `source` is no SPIR-V module.
  Program(Context& context, Origin origin, std::string source);
  Program(Context& context, Origin origin, std::vector<DeviceBuild> builds);

  // Links the inputs for each device that they are compiled for. A link that fails still gives a program, for its log.
  static Ref<Program> link(Context& context, const Devices& devices, std::span<const Ref<Program>> inputs,
                           const std::string& options);

  Context& context() const { return *context_; }
  Origin origin() const { return origin_; }
  // The text or the module, as the application gave it.
  const std::string& source() const { return source_; }
  const Devices& devices() const { return devices_; }

  // These copy, since another thread may be building. A sub-device has its parent's build.
  std::vector<DeviceBuild> builds() const;
  DeviceBuild buildFor(const Device& device) const;
  // The builds that have kernels. Fails with CL_INVALID_PROGRAM_EXECUTABLE if there are none.
  std::vector<DeviceBuild> runnableBuilds() const;

  // For the builds that follow.
  void specialize(cl_uint specId, size_t size, const void* value);

  // These throw if the build cannot start. If it fails for a device, that build's status and log say so.
  void build(const Devices& devices, const std::string& options);
  void compile(const Devices& devices, const std::string& options, std::span<const EmbeddedHeader> headers);
  // Fails with `error`, and the start of the log, if the last build failed for one of the devices.
  void requireSuccess(const Devices& devices, cl_int error) const;

  // While it has kernels, a program cannot be built again.
  void attachKernel() { ++kernelCount_; }
  void detachKernel() { --kernelCount_; }

 private:
  using MakeCode = std::function<BuildResult(const std::shared_ptr<const ProgramCode>& previous)>;

  Compiler& compiler() const { return context_->firstDevice().compiler(); }
  bool isCompiledHere() const { return origin_ == Origin::Source || origin_ == Origin::Il; }
  // The source itself, or a SPIR-V module, which is put in `copy` since another thread may go on specializing it.
  std::string_view compilerInput(std::string& copy) const;
  size_t indexOf(const Device& device) const;
  void run(BuildStep step, const Devices& devices, const std::string& options, const MakeCode& make);
  std::vector<size_t> start(BuildStep step, const Devices& devices, const std::string& options);
  void finish(size_t index, const BuildResult& result);

  Ref<Context> context_;
  Origin origin_;
  std::string source_;
  Devices devices_;
  std::atomic<unsigned> kernelCount_ = 0;
  mutable std::mutex mutex_;
  std::optional<SpirvModule> specialized_;
  std::vector<DeviceBuild> builds_;  // in the order of devices_
};

}  // namespace weft
