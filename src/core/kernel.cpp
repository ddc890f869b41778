#include "core/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "abi/api_versions.hpp"
#include "core/buffer.hpp"
#include "core/image.hpp"
#include "core/sampler.hpp"
#include "core/svm.hpp"
#include "support/saturating.hpp"

namespace weft {
namespace {

bool haveSameSignature(const KernelInfo& one, const KernelInfo& other) {
  return one.localBytes == other.localBytes && one.requiredGroupSize == other.requiredGroupSize &&
         std::ranges::equal(one.args, other.args, [](const ArgInfo& a, const ArgInfo& b) {
           return a.kind == b.kind && a.offset == b.offset && a.size == b.size && a.typeName == b.typeName &&
                  a.addressQualifier == b.addressQualifier;
         });
}

// The application's pointer may have any alignment.
template <class Handle>
Handle readHandle(const void* value) {
  Handle handle = nullptr;
  if (value) std::memcpy(&handle, value, sizeof handle);
  return handle;
}

// Weft itself has no use for these limits, so they hold only where it imitates a card.
void requireFewEnough(const KernelInfo& kernel, const DeviceLimits& limits) {
  const auto require = [&](unsigned most, const char* what, auto isOne) {
    if (const size_t count = std::ranges::count_if(kernel.args, isOne); count > most)
      fail(CL_OUT_OF_RESOURCES, "kernel ", kernel.name, " has ", count, ' ', what, ", and the device allows ", most);
  };
  require(limits.constantArgs, "constant arguments",
          [](const ArgInfo& arg) { return arg.addressQualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT; });
  require(limits.samplers, "samplers", [](const ArgInfo& arg) { return arg.kind == ArgKind::Sampler; });
  require(limits.readImages, "images to read",
          [](const ArgInfo& arg) { return arg.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY; });
  require(limits.writtenImages, "images to write", [](const ArgInfo& arg) {
    return arg.kind == ArgKind::Image && arg.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
  });
}

}  // namespace

Kernel::Kernel(Program& program, std::span<const DeviceBuild> builds, std::string_view name) : program_(&program) {
  for (const DeviceBuild& build : builds) {
    const std::span<const KernelInfo> kernels = build.code->kernels();
    const auto found = std::ranges::find(kernels, name, &KernelInfo::name);
    if (found == kernels.end()) continue;
    if (info_ && !haveSameSignature(*info_, *found))
      fail(CL_INVALID_KERNEL_DEFINITION, "kernel ", name, " is declared differently for different devices");
    info_ = &*found;
    codes_.push_back({build.device.get(), build.code, &build.code->kernelCode(found - kernels.begin())});
  }
  if (!info_) fail(CL_INVALID_KERNEL_NAME, "the program has no kernel '", name, "'; see CL_PROGRAM_KERNEL_NAMES");
  if (codes_.size() != builds.size())
    fail(CL_INVALID_KERNEL_DEFINITION, "kernel ", name, " is built for only some of the program's devices");

  block_.resize((info_->argumentBytes + sizeof(ArgumentChunk) - 1) / sizeof(ArgumentChunk));
  memory_.resize(info_->args.size());
  states_.resize(info_->args.size());
  localSizes_.resize(info_->args.size());
  localBytes_ = localEnd_ = info_->localBytes;
  program_->attachKernel();
}

Kernel::Kernel(const Kernel* original)
    : program_(original->program_),
      codes_(original->codes_),
      info_(original->info_),
      block_(original->block_),
      memory_(original->memory_),
      states_(original->states_),
      localSizes_(original->localSizes_),
      localBytes_(original->localBytes_),
      localEnd_(original->localEnd_),
      indirectSvmPointers_(original->indirectSvmPointers_),
      indirectUnifiedPointers_(original->indirectUnifiedPointers_),
      reachedUnifiedKinds_(original->reachedUnifiedKinds_),
      listsSystemMemory_(original->listsSystemMemory_),
      declaresSystemMemory_(original->declaresSystemMemory_) {
  program_->attachKernel();
}

Kernel::~Kernel() { program_->detachKernel(); }

const ArgInfo& Kernel::arg(cl_uint index) const {
  if (index >= info_->args.size())
    fail(CL_INVALID_ARG_INDEX, "kernel ", info_->name, " has ", info_->args.size(), " arguments, so none has index ",
         index);
  return info_->args[index];
}

KernelCode& Kernel::codeFor(const Device& device, cl_int error) const {
  for (const Device* candidate = &device; candidate; candidate = candidate->partition().parent.get())
    for (const DeviceCode& code : codes_)
      if (code.device == candidate) return *code.kernel;
  fail(error, "kernel ", info_->name, " is not built for device ", static_cast<const void*>(device.handle()));
}

std::string Kernel::describeArg(cl_uint index) const {
  const ArgInfo& arg = info_->args[index];
  return concat("argument ", index, " of ", info_->name, " (", arg.typeName, ' ', arg.name, ')');
}

void Kernel::requireSize(cl_uint index, size_t size, size_t expected) const {
  if (size != expected) fail(CL_INVALID_ARG_SIZE, describeArg(index), " takes ", expected, " bytes, not ", size);
}

template <class T>
T& Kernel::checkedArgObject(cl_uint index, typename T::Handle handle) const {
  try {
    T& object = checked<T>(handle);
    if (&object.context() != &context()) fail(CL_INVALID_CONTEXT, "the ", T::kName, " belongs to another context");
    return object;
  } catch (const Error& error) {
    fail(error.code(), describeArg(index), ": ", error.what());
  }
}

void Kernel::write(cl_uint index, const void* value) {
  const ArgInfo& arg = info_->args[index];
  if (arg.size != 0) std::memcpy(reinterpret_cast<std::byte*>(block_.data()) + arg.offset, value, arg.size);
}

void Kernel::setArg(cl_uint index, size_t size, const void* value) {
  const ArgInfo& info = arg(index);
  switch (info.kind) {
    case ArgKind::Value:
      if (!value) fail(CL_INVALID_ARG_VALUE, describeArg(index), " needs a value, not NULL");
      requireSize(index, size, info.size);
      write(index, value);
      break;
    case ArgKind::Buffer: setBuffer(index, size, value); break;
    case ArgKind::Local: setLocal(index, size, value); break;
    case ArgKind::Image:
      requireSize(index, size, sizeof(cl_mem));
      setImage(index, readHandle<cl_mem>(value));
      break;
    case ArgKind::Sampler:
      requireSize(index, size, sizeof(cl_sampler));
      write(index, &checkedArgObject<Sampler>(index, readHandle<cl_sampler>(value)).state());
      break;
  }
  states_[index].isSet = true;
}

void Kernel::setBuffer(cl_uint index, size_t size, const void* value) {
  requireSize(index, size, sizeof(cl_mem));
  const auto handle = readHandle<cl_mem>(value);
  Buffer* buffer = handle ? &checkedArgObject<Buffer>(index, handle) : nullptr;
  const std::byte* data = buffer ? buffer->data() : nullptr;
  write(index, &data);
  memory_[index] = buffer;
  states_[index].svmOffset = 0;
  if (buffer) states_[index].memory = buffer->lifeline();
}

void Kernel::setSvmArg(cl_uint index, const void* pointer) {
  if (arg(index).kind != ArgKind::Buffer)
    fail(CL_INVALID_ARG_VALUE, describeArg(index),
         " is not a pointer to global or constant memory; use clSetKernelArg");
  const Ref<Memory> allocation = findSvm(pointer);
  write(index, &pointer);
  memory_[index] = allocation.get();
  states_[index] = {true, reinterpret_cast<uintptr_t>(pointer)};
  if (!allocation) return;
  states_[index].svmOffset -= reinterpret_cast<uintptr_t>(allocation->data());
  states_[index].memory = allocation->lifeline();
}

void Kernel::setIndirectPointers(std::span<const void* const> pointers, bool areUnified) {
  (areUnified ? indirectUnifiedPointers_ : indirectSvmPointers_).assign(pointers.begin(), pointers.end());
  listsSystemMemory_ =
      std::ranges::any_of(indirectPointers(), [](const void* pointer) { return pointer && !findSvm(pointer); });
}

std::vector<const void*> Kernel::indirectPointers() const {
  std::vector<const void*> both = indirectSvmPointers_;
  both.insert(both.end(), indirectUnifiedPointers_.begin(), indirectUnifiedPointers_.end());
  return both;
}

void Kernel::noteUses(Command& launch) const {
  if (reachedUnifiedKinds_.any() || !indirectUnifiedPointers_.empty()) {
    launch.uses.push_back(context().indirectUses().begin());
    return;
  }
  for (const Memory* memory : memory_) noteUse(launch, memory);
}

SvmUse Kernel::svmUse(std::span<const void* const> indirect) const {
  SvmUse use{.indirect = indirect};
  for (size_t index = 0; index < states_.size(); ++index) {
    if (states_[index].svmOffset == 0) continue;
    use.hasInnerPointer = true;
    use.hasSystemPointer |= !memory_[index];
  }
  use.reachesSystemMemory = use.hasSystemPointer || listsSystemMemory_ || declaresSystemMemory_;
  return use;
}

void Kernel::setImage(cl_uint index, cl_mem handle) {
  auto& image = checkedArgObject<Image>(index, handle);
  const ArgInfo& info = info_->args[index];
  if (image.type() != info.imageType)
    fail(CL_INVALID_MEM_OBJECT, describeArg(index), " is given a ", image.layout().kind.name);
  if (info.isDepthImage && image.format().order.id != CL_DEPTH)
    fail(CL_INVALID_MEM_OBJECT, describeArg(index), " needs an image of order CL_DEPTH, not ",
         image.format().order.name);
  // OpenCL has no such error for a read_write argument, whose kernel may keep to what the flags allow.
  if (info.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY && (image.flags() & CL_MEM_WRITE_ONLY))
    fail(CL_INVALID_ARG_VALUE, describeArg(index), " is read_only, but the image is CL_MEM_WRITE_ONLY");
  if (info.accessQualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && (image.flags() & CL_MEM_READ_ONLY))
    fail(CL_INVALID_ARG_VALUE, describeArg(index), " is write_only, but the image is CL_MEM_READ_ONLY");
  write(index, &image.view());
  memory_[index] = &image;
  states_[index].memory = image.lifeline();
}

void Kernel::setLocal(cl_uint index, size_t size, const void* value) {
  if (value) fail(CL_INVALID_ARG_VALUE, describeArg(index), " is local memory: pass its size and NULL");
  if (size == 0 && settings().version < kEmptyLocalArguments.since)
    fail(CL_INVALID_ARG_SIZE, describeArg(index), " is local memory, whose size cannot be 0 before OpenCL 3.1");
  localSizes_[index] = size;

  localBytes_ = localEnd_ = info_->localBytes;
  for (cl_uint other = 0; other < states_.size(); ++other) {
    if (info_->args[other].kind != ArgKind::Local) continue;
    const uint64_t offset = saturatingAdd(localEnd_, -localEnd_ % kMaxAlignment);
    write(other, &offset);
    localEnd_ = saturatingAdd(offset, localSizes_[other]);
    localBytes_ = saturatingAdd(localBytes_, localSizes_[other]);
  }
}

void Kernel::requireArguments() const {
  for (cl_uint index = 0; index < states_.size(); ++index) {
    if (!states_[index].isSet) fail(CL_INVALID_KERNEL_ARGS, describeArg(index), " is not set");
    if (memory_[index] && states_[index].memory.expired())
      fail(CL_INVALID_KERNEL_ARGS, describeArg(index), " was released or freed after it was set");
  }
  if (localBytes_ > limits_.localBytes)
    fail(CL_OUT_OF_RESOURCES, "kernel ", info_->name, " and its arguments need ", localBytes_,
         " bytes of local memory; the device has ", limits_.localBytes);
  if (limits_.boundsConstants()) requireConstantsToFit();
  if (settings().card) requireFewEnough(*info_, limits_);
}

void Kernel::requireConstantsToFit() const {
  for (cl_uint index = 0; index < memory_.size(); ++index) {
    if (info_->args[index].addressQualifier != CL_KERNEL_ARG_ADDRESS_CONSTANT || !memory_[index]) continue;
    if (const size_t bytes = memory_[index]->size() - states_[index].svmOffset; bytes > limits_.constantBytes)
      fail(CL_OUT_OF_RESOURCES, describeArg(index), " has ", bytes,
           " bytes, and CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is ", limits_.constantBytes);
  }
}

void Kernel::settleGroupSize(NDRange& range, const KernelCode& code) const {
  const size_t maxGroupSize = code.maxGroupSize();
  Size3& local = range.localSize;
  if (const Size3& required = info_->requiredGroupSize; required[0] != 0) {
    if (local[0] == 0) local = required;
    if (local != required)
      fail(CL_INVALID_WORK_GROUP_SIZE, "kernel ", info_->name, " requires the local size ", required, ", not ", local);
  }
  if (const size_t subGroups = info_->requiredSubGroups; subGroups != 0) {
    if (local[0] == 0) local = {subGroups * code.subGroupSize(), 1, 1};
    if ((local[0] * local[1] * local[2] + code.subGroupSize() - 1) / code.subGroupSize() != subGroups)
      fail(CL_INVALID_WORK_GROUP_SIZE, "kernel ", info_->name, " requires ", subGroups, " sub-groups of ",
           code.subGroupSize(), ", which the local size ", local, " does not have");
  }
  if (local[0] == 0) return;
  if (std::ranges::max(local) > limits_.groupSize)
    fail(CL_INVALID_WORK_ITEM_SIZE, "the local size ", local, " is above ", limits_.groupSize, " in one dimension");
  if (local[2] > limits_.groupDepth)
    fail(CL_INVALID_WORK_ITEM_SIZE, "the local size ", local, " is above ", limits_.groupDepth,
         " in its last dimension");
  if (local[0] * local[1] * local[2] > maxGroupSize)
    fail(CL_INVALID_WORK_GROUP_SIZE, "the local size ", local, " has more than the ", maxGroupSize,
         " work-items that kernel ", info_->name, " allows");
  if (info_->allowsShortGroups) return;
  for (size_t d = 0; d < 3; ++d)
    if (range.globalSize[d] % local[d] != 0)
      fail(CL_INVALID_WORK_GROUP_SIZE, "the local size ", local, " does not divide the global size ", range.globalSize,
           "; a shorter last group needs -cl-std=CL2.0 or later, without -cl-uniform-work-group-size");
}

std::unique_ptr<Command> Kernel::makeLaunch(const Device& device, NDRange range) const {
  KernelCode& code = codeFor(device, CL_INVALID_PROGRAM_EXECUTABLE);
  requireArguments();
  settleGroupSize(range, code);
  const size_t workItems = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
  if (workItems == 0) return nullptr;
  for (const Memory* memory : memory_)
    if (memory) memory->allocation().expectLaunch(workItems);
  const std::vector<const void*> indirect = indirectPointers();
  std::unique_ptr<Command> launch =
      code.makeLaunch(range, {block_, memory_, localEnd_, localSizes_, svmUse(indirect)}, device.computeUnits());
  noteUses(*launch);
  return launch;
}

Size3 Kernel::groupSizeFor(const Device& device, NDRange range) const {
  const KernelCode& code = codeFor(device, CL_INVALID_PROGRAM_EXECUTABLE);
  requireArguments();
  range.localSize = info_->requiredGroupSize;
  return code.groupSizeFor(range, localEnd_, device.computeUnits());
}

}  // namespace weft
