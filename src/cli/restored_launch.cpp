#include "cli/restored_launch.hpp"

#include <CL/cl_weft.h>

#include <cstring>

#include "support/saturating.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

void require(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

void requireContents(const CapturedMemory& memory, size_t bytes) {
  if (memory.contents.size() != bytes) throw std::runtime_error("the capture is malformed");
}

cl_image_desc descriptionOf(const CapturedMemory& image) {
  const auto [width, height, depth] = image.extent;
  const size_t layers = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth;
  return {image.type, width, height, depth, layers, 0, 0, image.levels > 1 ? image.levels : 0};
}

// Calls `move(origin, region, offset)` for each mip level.
template <class Move>
void forEachLevel(const ImageLayout& layout, Move move) {
  size_t offset = 0;
  for (unsigned index = 0; index < layout.levelCount; ++index) {
    const ImageLayout level = layout.level(index);
    std::array<size_t, 4> origin{};
    origin[layout.kind.axes()] = index;
    move(origin.data(), level.size.data(), offset);
    offset += level.bytes();
  }
}

}  // namespace

ImageLayout layoutOf(const CapturedMemory& image) {
  const cl_image_format format{image.channelOrder, image.channelType};
  return parseImageLayout(&format, descriptionOf(image), false);
}

RestoredLaunch::RestoredLaunch(const Session& session, const Capture& capture) : session_(session), capture_(capture) {
  const cl::Program::Binaries binaries{{capture.program.begin(), capture.program.end()}};
  const cl::Program program(session.context, {session.device}, binaries);
  try {
    program.build("-cl-kernel-arg-info");
  } catch (const cl::BuildError&) {
    throw std::runtime_error("the source does not build:\n" +
                             program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device));
  }
  kernel_ = cl::Kernel(program, capture.kernel.c_str());
  findVariables(program);
  allocateSvm();
  for (uint32_t index = 0; index < capture.memory.size(); ++index) memory_.push_back(restore(index));
  for (cl_uint index = 0; index < capture.arguments.size(); ++index) setArgument(index, capture.arguments[index]);
}

void RestoredLaunch::findVariables(const cl::Program& program) {
  if (capture_.memory.empty() || capture_.memory.front().type != kVariablesType) return;
  size_t bytes = 0;
  char* start = nullptr;
  program.getBuildInfo(session_.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, &bytes);
  program.getBuildInfo(session_.device, CL_PROGRAM_VARIABLES_WEFT, &start);
  requireContents(capture_.memory.front(), bytes);
  requireContents(capture_.memory.front(), capture_.memory.front().size);
  addresses_[0] = start;
}

// Before any contents, as those may point to any of the allocations.
void RestoredLaunch::allocateSvm() {
  std::vector<void*> all;
  for (uint32_t index = 0; index < capture_.memory.size(); ++index) {
    const CapturedMemory& memory = capture_.memory[index];
    if (memory.type != kSvmType) continue;
    requireContents(memory, memory.size);
    all.push_back(clSVMAlloc(session_.context(), memory.access, memory.size, 0));
    if (!all.back()) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    addresses_[index] = allocations_.emplace_back(static_cast<char*>(all.back()), FreeSvm{session_.context()}).get();
  }
  for (const CapturedPointer& pointer : capture_.pointers)
    pointers_.emplace(std::pair(pointer.holder, pointer.index), pointer);
  if (!all.empty())
    require(clSetKernelExecInfo(kernel_(), CL_KERNEL_EXEC_INFO_SVM_PTRS, all.size() * sizeof(void*),
                                static_cast<const void*>(all.data())),
            "clSetKernelExecInfo");
}

std::string RestoredLaunch::relocated(CapturedPointer::Holder holder, uint32_t index, std::string_view bytes) const {
  std::string result(bytes);
  for (auto [entry, end] = pointers_.equal_range({holder, index}); entry != end; ++entry) {
    const CapturedPointer& pointer = entry->second;
    const auto address = reinterpret_cast<uintptr_t>(addresses_.at(pointer.target) + pointer.targetOffset);
    std::memcpy(&result[pointer.offset], &address, sizeof address);
  }
  return result;
}

cl::Memory RestoredLaunch::restore(uint32_t index) const {
  const CapturedMemory& memory = capture_.memory[index];
  if (isImage(memory)) return restoreImage(memory);
  std::string contents = relocated(CapturedPointer::Holder::Memory, index, memory.contents);
  if (isAddressed(memory)) {
    require(clEnqueueSVMMemcpy(session_.queue(), CL_TRUE, addresses_.at(index), contents.data(), contents.size(), 0,
                               nullptr, nullptr),
            "clEnqueueSVMMemcpy");
    return {};
  }
  if (const auto allocation = addresses_.find(memory.parent); allocation != addresses_.end()) {
    if (saturatingAdd(memory.offset, memory.size) > capture_.memory[memory.parent].size)
      throw std::runtime_error("the capture is malformed: a buffer does not fit its SVM allocation");
    return cl::Buffer(session_.context, memory.access | CL_MEM_USE_HOST_PTR, memory.size,
                      allocation->second + memory.offset);
  }
  if (memory.parent != kNoMemory) {
    const cl_buffer_region region{memory.offset, memory.size};
    return cl::Buffer(memory_[memory.parent](), true)
        .createSubBuffer(memory.access, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  requireContents(memory, memory.size);
  return cl::Buffer(session_.context, memory.access | CL_MEM_COPY_HOST_PTR, memory.size, contents.data());
}

cl::Memory RestoredLaunch::restoreImage(const CapturedMemory& image) const {
  const cl_image_format format{image.channelOrder, image.channelType};
  const ImageLayout layout = layoutOf(image);
  if (image.parent == kNoMemory) requireContents(image, layout.bytes());
  cl_image_desc description = descriptionOf(image);
  description.image_row_pitch = image.rowPitch;
  description.image_slice_pitch = image.size;
  if (image.parent != kNoMemory) description.buffer = memory_[image.parent]();
  cl_int status = CL_SUCCESS;
  cl::Memory restored(clCreateImage(session_.context(), image.access, &format, &description, nullptr, &status), false);
  require(status, "clCreateImage");
  if (image.parent != kNoMemory) return restored;

  forEachLevel(layout, [&](const size_t* origin, const size_t* region, size_t offset) {
    require(clEnqueueWriteImage(session_.queue(), restored(), CL_TRUE, origin, region, 0, 0, &image.contents[offset], 0,
                                nullptr, nullptr),
            "clEnqueueWriteImage");
  });
  return restored;
}

// Where a kernel wants a handle, clSetKernelArg follows whatever bytes it is given. The file's must never get there.
void RestoredLaunch::setArgument(cl_uint index, const CapturedArgument& argument) {
  using enum CapturedArgument::Kind;
  const cl_uint space = kernel_.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if ((argument.kind == Memory || argument.kind == Svm) !=
      (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT))
    throw std::runtime_error(concat("the capture is malformed: argument ", index, " is not of the kernel's kind"));
  if (argument.kind == Value) {
    // No query tells a sampler from a value, but a sampler refuses zeros.
    kernel_.setArg(index, argument.bytes.size(), std::string(argument.bytes.size(), '\0').c_str());
    kernel_.setArg(index, argument.bytes.size(),
                   relocated(CapturedPointer::Holder::Argument, index, argument.bytes).c_str());
  } else if (argument.kind == Svm) {
    require(clSetKernelArgSVMPointer(kernel_(), index, addresses_.at(argument.memory) + argument.byteCount),
            "clSetKernelArgSVMPointer");
  } else if (argument.kind == Memory) {
    kernel_.setArg(index, argument.memory == kNoMemory ? cl::Memory() : memory_[argument.memory]);
  } else if (argument.kind == Local) {
    kernel_.setArg(index, cl::Local(argument.byteCount));
  } else {
    std::vector<cl_ulong> properties = argument.samplerProperties;
    if (argument.bytes.size() == sizeof(cl_uint4))
      properties.insert(properties.end(),
                        {CL_SAMPLER_BORDER_COLOR_WEFT, reinterpret_cast<uintptr_t>(argument.bytes.data())});
    kernel_.setArg(index, samplers_.emplace_back(session_.makeSampler(properties)));
  }
}

double RestoredLaunch::run() const {
  cl::Event event;
  require(
      clEnqueueNDRangeKernel(session_.queue(), kernel_(), capture_.dimensions, capture_.globalOffset.data(),
                             capture_.globalSize.data(),
                             capture_.localSize[0] != 0 ? capture_.localSize.data() : nullptr, 0, nullptr, &event()),
      "clEnqueueNDRangeKernel");
  event.wait();
  return (event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - event.getProfilingInfo<CL_PROFILING_COMMAND_START>()) /
         1e6;
}

std::string RestoredLaunch::read(uint32_t memory) const {
  const CapturedMemory& captured = capture_.memory[memory];
  if (isAddressed(captured)) return {addresses_.at(memory), captured.size};
  if (captured.type == CL_MEM_OBJECT_BUFFER) {
    std::string bytes(captured.size, '\0');
    session_.queue.enqueueReadBuffer(cl::Buffer(memory_[memory](), true), CL_TRUE, 0, bytes.size(), bytes.data());
    return bytes;
  }
  const ImageLayout layout = layoutOf(captured);
  std::string texels(layout.bytes(), '\0');
  forEachLevel(layout, [&](const size_t* origin, const size_t* region, size_t offset) {
    require(clEnqueueReadImage(session_.queue(), memory_[memory](), CL_TRUE, origin, region, 0, 0, &texels[offset], 0,
                               nullptr, nullptr),
            "clEnqueueReadImage");
  });
  return texels;
}

}  // namespace weft::cli
