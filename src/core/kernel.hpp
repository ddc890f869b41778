#pragma once

#include <bitset>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/kernel_code.hpp"
#include "core/program.hpp"
#include "core/settings.hpp"

namespace weft {

class Kernel final : public Object, public _cl_kernel {
 public:
  // `builds` are the program's runnable ones. Fails with CL_INVALID_KERNEL_NAME or CL_INVALID_KERNEL_DEFINITION.
  Kernel(Program& program, std::span<const DeviceBuild> builds, std::string_view name);
  // With the same arguments and execution information.
  explicit Kernel(const Kernel* original);
  ~Kernel() override;

  Program& program() const { return *program_; }
  Context& context() const { return program_->context(); }
  const KernelInfo& info() const { return *info_; }
  // Fails with CL_INVALID_ARG_INDEX.
  const ArgInfo& arg(cl_uint index) const;
  bool offersArgInfo() const { return codes_.back().program->offersArgInfo(); }
  // Fails with `error` if the program is not built for the device.
  KernelCode& codeFor(const Device& device, cl_int error) const;
  // Of its own variables and its local arguments, without padding.
  size_t localBytes() const { return localBytes_; }

  void setArg(cl_uint index, size_t size, const void* value);
  // Any pointer will do: into an SVM allocation, into system memory, or null.
  void setSvmArg(cl_uint index, const void* pointer);
  // These say where the pointers may lead that the kernel reads from memory. Only tools and blocking frees need to
  // know. SVM and unified memory each have a list, and `kind` is one of unified memory's three.
  void setIndirectPointers(std::span<const void* const> pointers, bool areUnified);
  void setReachesUnifiedMemory(unsigned kind, bool reaches) { reachedUnifiedKinds_[kind] = reaches; }
  void setReachesSystemMemory(bool reaches) { declaresSystemMemory_ = reaches; }

  // A launch with the arguments as they are now. Null for a range with a global size of 0.
  std::unique_ptr<Command> makeLaunch(const Device& device, NDRange range) const;
  // The local size that such a launch would have.
  Size3 groupSizeFor(const Device& device, NDRange range) const;

 private:
  struct DeviceCode {
    const Device* device;
    std::shared_ptr<const ProgramCode> program;
    KernelCode* kernel;
  };
  struct ArgState {
    bool isSet = false;
    // How far an SVM pointer is past the start of its allocation. For system memory, its address.
    size_t svmOffset = 0;
    std::weak_ptr<const void> memory;
  };

  std::string describeArg(cl_uint index) const;
  void requireSize(cl_uint index, size_t size, size_t expected) const;
  template <class T>
  T& checkedArgObject(cl_uint index, typename T::Handle handle) const;
  void write(cl_uint index, const void* value);
  void setBuffer(cl_uint index, size_t size, const void* value);
  void setImage(cl_uint index, cl_mem handle);
  void setLocal(cl_uint index, size_t size, const void* value);
  void requireArguments() const;
  void requireConstantsToFit() const;
  std::vector<const void*> indirectPointers() const;
  SvmUse svmUse(std::span<const void* const> indirect) const;
  void settleGroupSize(NDRange& range, const KernelCode& code) const;
  void noteUses(Command& launch) const;

  Ref<Program> program_;
  std::vector<DeviceCode> codes_;
  const KernelInfo* info_ = nullptr;
  std::vector<ArgumentChunk> block_;
  // Not retained: the specification has the application keep them alive until the launch is enqueued.
  std::vector<Memory*> memory_;
  std::vector<ArgState> states_;
  std::vector<size_t> localSizes_;
  size_t localBytes_ = 0;
  size_t localEnd_ = 0;
  std::vector<const void*> indirectSvmPointers_;
  std::vector<const void*> indirectUnifiedPointers_;
  std::bitset<3> reachedUnifiedKinds_;
  bool listsSystemMemory_ = false;
  bool declaresSystemMemory_ = false;
  DeviceLimits limits_ = settings().limits;
};

}  // namespace weft
